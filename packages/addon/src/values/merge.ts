import { isRecord, SpokewiseError, type JsonObject } from "@spokewise/api";
import { toPlainJson } from "../manifests/plain-json.js";

export const invalidValues = (message: string): SpokewiseError =>
  new SpokewiseError("VALUES_INVALID", message, { terminal: true });

/** A copy as plain JSON. `origin` says where the values come from. */
export function plainValues(given: unknown, origin = "the addon"): JsonObject {
  const values = toPlainJson(given ?? {}, (path, problem) => {
    throw invalidValues(`${path ? `The value ${path}` : "What comes"} from ${origin} ${problem}.`);
  });
  if (isRecord(values)) return values;
  throw invalidValues(`The values from ${origin} must be an object, such as {"replicas": 2}.`);
}

/** Later layers win. Maps merge at every depth; lists, scalars and null replace. The layers are not changed. */
export function mergeValues(...layers: JsonObject[]): JsonObject {
  const merged = new Map<string, unknown>();
  for (const [key, value] of layers.flatMap((layer) => Object.entries(layer))) {
    // Harmless as our own key, but not once the addon's code copies it with `Object.assign`.
    if (key === "__proto__") continue;
    const below = merged.get(key);
    merged.set(key, isRecord(value) ? mergeValues(isRecord(below) ? below : {}, value) : value);
  }
  return Object.fromEntries(merged);
}

/** Every string among the values, at any depth. */
export function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}
