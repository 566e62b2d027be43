import { isRecord, messageOf, SpokewiseError, type IgnoreField, type Manifest } from "@spokewise/api";
import { fieldOf } from "./field-set.js";
import { jqToJsonPaths } from "./jq-path.js";
import { queryPath, type Match } from "./json-path.js";
import { Ignored } from "./projection.js";

export const IGNORE_FIELD_INVALID = "IGNORE_FIELD_INVALID";

type Location = Match["location"];

const IDENTITY = ["", "apiVersion", "kind", "metadata", "metadata/name", "metadata/namespace"];

function pointerLocation(pointer: string): Location {
  if (!pointer.startsWith("/") || /~(?![01])/.test(pointer))
    throw new Error(
      `${JSON.stringify(pointer)} is not a JSON Pointer. Write it like /spec/replicas, with ~1 for a slash in a key.`,
    );
  const [, ...steps] = pointer.split("/");
  return steps.map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
}

function locate(manifest: Manifest, rule: IgnoreField): Location[] {
  const { jsonPaths = [], jsonPointers = [], jqPathExpressions = [] } = rule;
  const locations = jsonPointers.map(pointerLocation);
  for (const path of [...jsonPaths, ...jqPathExpressions.flatMap(jqToJsonPaths)])
    locations.push(...queryPath(path, manifest).map(({ location }) => location));
  if (locations.some((location) => IDENTITY.includes(location.join("/"))))
    throw new Error("A path selects the object's kind or name, which cannot be ignored. Narrow it.");
  return locations;
}

function mark(value: unknown, [step, ...rest]: Location): unknown {
  if (value instanceof Ignored || value === undefined) return value;
  if (step === undefined) return new Ignored(value);
  const name = String(step);
  if (Array.isArray(value))
    return (value as unknown[]).map((item, index) => (String(index) === name ? mark(item, rest) : item));
  return isRecord(value) && Object.hasOwn(value, name) ? { ...value, [name]: mark(fieldOf(value, name), rest) } : value;
}

/** A copy of `manifest` with an `Ignored` in each place that the rules select. */
export function markIgnored(manifest: Manifest, rules: readonly IgnoreField[]): Manifest {
  try {
    return rules.flatMap((rule) => locate(manifest, rule)).reduce(mark, manifest) as Manifest;
  } catch (cause) {
    throw new SpokewiseError(IGNORE_FIELD_INVALID, `ignoreFields: ${messageOf(cause)}`, { terminal: true });
  }
}
