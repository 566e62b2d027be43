// The functions that OCM's addon-framework adds to Go templates. Helm cannot be given new ones, so calls are reworded.
import { createHash, X509Certificate } from "node:crypto";
import { timestamp, type JsonObject } from "@spokewise/api";
import { textsIn } from "../values/merge.js";
import { replaceCode } from "./template-actions.js";

const OPERAND = String.raw`"[^"]*"|[\w.$]+|\((?:[^()]|\([^()]*\))*\)`;
const CALL = new RegExp(
  String.raw`(?<![\w.$])(?:(indent|load|define|template|block)(\s+)(${OPERAND})|(base64|notAfter|notBefore|issuer)\b)`,
);

/**
 * Rewords a template for Helm, keeping every line where it is. `regexMatch` is the same there already.
 * `scope` keeps the templates that one file defines apart from another's, as in Go.
 */
export function forHelm(template: string, scope: string): string {
  return replaceCode(template, CALL, ([name, space, operand = "", simple]) => {
    if (simple) return simple === "base64" ? "b64enc" : `include "${simple}"`;
    // Unlike Helm's, this `indent` leaves the first line alone.
    if (name === "indent") return `replace${space}"\\n" (printf "\\n%*s" (int ${operand}) "")`;
    if (name === "load") return `dig${space}${operand} ""`;
    return `${name}${space}${operand.replace(/^"/, `"${scope}:`)}`;
  });
}

const FIELDS: Record<string, (certificate: X509Certificate) => string> = {
  notAfter: ({ validTo }) => timestamp(Date.parse(validTo)),
  notBefore: ({ validFrom }) => timestamp(Date.parse(validFrom)),
  issuer: (certificate) => [certificate.toLegacyObject().issuer.CN ?? ""].flat().at(-1) ?? "",
};

function certificateIn(text: string): { digest: string; certificate: X509Certificate }[] {
  if (!text.includes("-----BEGIN CERTIFICATE-----")) return [];
  try {
    return [{ digest: createHash("sha256").update(text).digest("hex"), certificate: new X509Certificate(text) }];
  } catch {
    // It is an error only if a template asks about it.
    return [];
  }
}

/** Defines the certificate functions. Helm cannot read certificates, so they look up answers for those in `values`. */
export function certificateTemplates(values: JsonObject): string {
  const found = textsIn(values).flatMap(certificateIn);
  const definitions = Object.entries(FIELDS).map(([name, read]) => {
    const table = found.map(({ digest, certificate }) => `"${digest}" ${JSON.stringify(read(certificate))}`).join(" ");
    return `{{ define "${name}" }}{{ if . }}{{ $known := dict ${table} }}
      {{- if not (hasKey $known (sha256sum .)) }}{{ fail "${name} needs a value that is a PEM certificate" }}{{ end }}
      {{- get $known (sha256sum .) }}{{ end }}{{ end }}`;
  });
  return definitions.join("\n");
}
