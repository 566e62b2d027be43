// client-node's models rename the fields that are reserved words or no identifiers. The API server would drop them,
// and a NetworkPolicy without its `from` admits everyone. They are renamed by position, since `_from` is also a fine
// key for a ConfigMap, and since an object literal that is only typed as a model has no class to ask.
import { isRecord, parseApiVersion, type JsonObject, type Manifest } from "@spokewise/api";

/** The objects at a dotted path, in which `*` is every item of a list or value of a map. */
function objectsAt(root: unknown, path: string): JsonObject[] {
  const children = (value: unknown, step: string): unknown[] => {
    if (typeof value !== "object" || value === null) return [];
    return step === "*" ? Object.values(value) : [(value as JsonObject)[step]];
  };
  return path
    .split(".")
    .reduce((values, step) => values.flatMap((value) => children(value, step)), [root])
    .filter(isRecord);
}

function rename(object: JsonObject, from: string, to: string): void {
  if (!Object.hasOwn(object, from)) return;
  object[to] = object[from];
  delete object[from];
}

const RESERVED_WORDS: Record<string, [path: string, name: string][]> = {
  "/LimitRange": [["spec.limits.*", "default"]],
  "networking.k8s.io/NetworkPolicy": [["spec.ingress.*", "from"]],
  "resource.k8s.io/ResourceSlice": ["spec.devices.*", "spec.devices.*.basic"].flatMap((device) => [
    [`${device}.attributes.*`, "int"],
    [`${device}.capacity.*.requestPolicy`, "default"],
  ]),
};

const SCHEMA_NAMES = { _default: "default", _enum: "enum", ref: "$ref", schema: "$schema" };
const SUBSCHEMAS = ["properties.*", "items", "additionalProperties", "allOf.*", "anyOf.*", "oneOf.*", "not"];

function renameInSchema(schema: JsonObject): void {
  for (const [from, to] of Object.entries(SCHEMA_NAMES)) rename(schema, from, to);
  for (const key of Object.keys(schema)) {
    if (key.startsWith("x_kubernetes_")) rename(schema, key, key.replaceAll("_", "-"));
  }
  for (const path of SUBSCHEMAS) objectsAt(schema, path).forEach(renameInSchema);
}

/** Changes the manifest in place. */
export function useWireNames(manifest: Manifest): void {
  const type = `${parseApiVersion(manifest.apiVersion).group}/${manifest.kind}`;
  for (const [path, name] of RESERVED_WORDS[type] ?? []) {
    for (const object of objectsAt(manifest, path)) rename(object, `_${name}`, name);
  }
  if (type === "apiextensions.k8s.io/CustomResourceDefinition") {
    objectsAt(manifest, "spec.versions.*.schema.openAPIV3Schema").forEach(renameInSchema);
  }
}
