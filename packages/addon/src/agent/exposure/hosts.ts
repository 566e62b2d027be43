import { isIP } from "node:net";
import { domainToASCII } from "node:url";
import { EXPOSE_DOMAIN_ANNOTATION, isDnsLabel, specHash, SpokewiseError } from "@spokewise/api";

export const invalidExposure = (problem: string): SpokewiseError =>
  new SpokewiseError("EXPOSURE_INVALID", `Cannot expose the port: ${problem}`, { terminal: true });

export const shortHash = (text: string): string => specHash({ text }).slice(0, 10);

/** `text` if it is a DNS label. Otherwise what is left of it and a hash, so that two texts never get one label. */
export function labelFor(text: string): string {
  if (isDnsLabel(text)) return text;
  const readable = text.toLowerCase().replace(/[^a-z0-9]+/g, "-");
  return [readable.slice(0, 52).replace(/^-|-$/g, ""), shortHash(text)].filter(Boolean).join("-");
}

/** A host as an Ingress spells it. */
function hostFor(given: unknown): string {
  // The conversion would read a slash or a percent sign as part of a URL.
  const plain = typeof given === "string" && !/[/\\%?#:@]/.test(given);
  const host = plain ? domainToASCII(given.trim().replace(/\.$/, "")) : "";
  if (host.length <= 253 && host.split(".").every(isDnsLabel) && !isIP(host)) return host;
  throw invalidExposure(
    `${JSON.stringify(given)} is not a host name. Write it as in "app.example.com", with no scheme, port, wildcard or IP address.`,
  );
}

export interface HostRequest {
  hosts?: readonly string[];
  autoName?: string;
  domain?: string;
  namespace: string;
}

/** Each host once, with the automatic one last. */
export function hostsFor({ hosts = [], autoName, domain, namespace }: HostRequest): string[] {
  if (!Array.isArray(hosts)) throw invalidExposure("`hosts` must be a list of host names.");
  const suffix = domain?.trim().replace(/^\./, "");
  const automatic = autoName && suffix ? [`${labelFor(`${autoName}-${namespace}`)}.${hostFor(suffix)}`] : [];
  const all = [...new Set([...(hosts as unknown[]), ...automatic].map(hostFor))];
  if (all.length > 0) return all;
  throw invalidExposure(
    autoName
      ? `an automatic host needs a domain. Pass \`domain\`, or give the owner the annotation ${EXPOSE_DOMAIN_ANNOTATION}.`
      : "it would have no host. Pass `hosts` or `autoName`.",
  );
}
