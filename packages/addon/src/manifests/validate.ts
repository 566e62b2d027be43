// Messages here name objects and fields but never quote a value, which may be a secret.
import {
  describe,
  isDnsLabel,
  isLabelKey,
  isLabelValue,
  isRecord,
  SpokewiseError,
  type JsonObject,
  type Manifest,
  type ObjectMeta,
} from "@spokewise/api";
import { formatPath, toPlainJson, type Reject } from "./plain-json.js";
import { useWireNames } from "./wire-names.js";

export const MANIFEST_INVALID = "MANIFEST_INVALID";

export const invalidManifest = (message: string): SpokewiseError =>
  new SpokewiseError(MANIFEST_INVALID, message, { terminal: true });

const LABEL_RULE = "up to 63 letters, digits, dashes, dots and underscores, with a letter or digit at each end";

/** Kubernetes' own kinds are in CamelCase. A CRD's kind can have any case, and dashes. */
const isKindName = (kind: string, apiVersion: string): boolean =>
  (/^(\w+\/)?\w+$/.test(apiVersion) ? /^[A-Z]+[a-z][A-Za-z]*$/ : /^[A-Za-z][-A-Za-z0-9]*$/).test(kind);

function requiredText(value: unknown, path: string, reject: Reject): string {
  if (value == null || value === "") return reject(path, "is required");
  return typeof value === "string" ? value : reject(path, "must be a string");
}

function textMap(metadata: JsonObject, field: "labels" | "annotations", reject: Reject): JsonObject | undefined {
  const map = metadata[field] ?? {};
  if (!isRecord(map)) return reject(`metadata.${field}`, "must be a map of strings");
  const entries = Object.entries(map).map(([key, given]): [string, string] => {
    const refuse = (problem: string): never => reject(formatPath(["metadata", field, key]), problem);
    // An empty YAML value is null, which the API server stores as an empty string.
    const value = given ?? "";
    if (typeof value !== "string") return refuse("must be a string");
    if (!isLabelKey(field === "labels" ? key : key.toLowerCase())) refuse(`has an invalid key. Use ${LABEL_RULE}`);
    if (field === "labels" && !isLabelValue(value)) refuse(`must be ${LABEL_RULE}`);
    return [key, value];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function listIn(metadata: JsonObject, field: string, reject: Reject): unknown[] | undefined {
  const list = metadata[field] ?? [];
  if (!Array.isArray(list)) return reject(`metadata.${field}`, "must be a list");
  return list.length > 0 ? list : undefined;
}

/** Only what a writer can set, in the form that the hub stores, so that an unchanged object compares as unchanged. */
function metadataOf(given: unknown, reject: Reject): ObjectMeta {
  const metadata = isRecord(given) ? given : {};
  const name = requiredText(metadata.name, "metadata.name", reject);
  if (/^\.\.?$|[/%]/.test(name)) reject("metadata.name", 'must not be "." or "..", or contain "/" or "%"');
  const namespace = metadata.namespace || undefined;
  if (namespace !== undefined && !(typeof namespace === "string" && isDnsLabel(namespace))) {
    reject("metadata.namespace", "must be up to 63 lower-case letters, digits and dashes");
  }
  const fields = {
    name,
    namespace,
    labels: textMap(metadata, "labels", reject),
    annotations: textMap(metadata, "annotations", reject),
    finalizers: listIn(metadata, "finalizers", reject),
    ownerReferences: listIn(metadata, "ownerReferences", reject),
  };
  return { name, ...Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) };
}

function subjectOf(given: unknown, position: string): string {
  const { kind, metadata } = (given ?? {}) as Partial<Manifest>;
  if (typeof kind !== "string" || !kind) {
    return typeof metadata?.name === "string"
      ? `Object "${metadata.name}" at ${position}`
      : `The object at ${position}`;
  }
  return typeof metadata?.name === "string" && metadata.name
    ? describe({ kind, metadata })
    : `The ${kind} at ${position}`;
}

const rejecter =
  (given: unknown, position: string): Reject =>
  (path, problem) => {
    throw invalidManifest(`${subjectOf(given, position)} is invalid: ${path || "it"} ${problem}.`);
  };

function manifestsIn(json: unknown, position: string): Manifest[] {
  const reject = rejecter(json, position);
  if (Array.isArray(json)) return reject("", "is a list. Spread it into the result");
  if (!isRecord(json)) return reject("", "must be a Kubernetes object");
  const kind = requiredText(json.kind, "kind", reject);
  if (kind.endsWith("List") && Array.isArray(json.items)) {
    return json.items.flatMap((item, index) => manifestsIn(item, `${position}.items[${index}]`));
  }
  const apiVersion = requiredText(json.apiVersion, "apiVersion", reject);
  if (!/^([^/\s]+\/)?[^/\s]+$/.test(apiVersion)) reject("apiVersion", "must be a version or group/version");
  if (!isKindName(kind, apiVersion)) reject("kind", "must be spelled as in the API, such as ConfigMap");
  const manifest = { ...json, apiVersion, kind, metadata: metadataOf(json.metadata, reject) };
  useWireNames(manifest);
  return [manifest];
}

/** One object, or the items of a List. `position` names it in errors if it has no name. */
export const manifestsAt = (given: unknown, position: string): Manifest[] =>
  manifestsIn(toPlainJson(given ?? null, rejecter(given, position)), position);

/** What an addon returned, as plain manifests. Anything doubtful is refused, since leaving it out would delete it. */
export function toManifests(returned: unknown): Manifest[] {
  if (!Array.isArray(returned)) {
    const got = returned === null ? "null" : typeof returned;
    throw invalidManifest(`\`manifests\` must return an array of objects, not ${got}. Return [] to deliver nothing.`);
  }
  return Array.from(returned as unknown[]).flatMap((given, index) => manifestsAt(given, `manifests[${index}]`));
}
