export type JsonObject = Record<string, unknown>;

export const isRecord = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Whether two values are the same JSON. Key order does not count, and an undefined field is an absent one. */
export function jsonEqual(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a)) {
    return Array.isArray(b) && a.length === b.length && a.every((item, index) => jsonEqual(item, b[index]));
  }
  if (!isRecord(a) || !isRecord(b)) return false;
  for (const key in a) if (!jsonEqual(a[key], own(b, key))) return false;
  for (const key in b) if (b[key] !== undefined && !Object.hasOwn(a, key)) return false;
  return true;
}

// A ConfigMap may have a key named "constructor".
const own = (object: JsonObject, key: string): unknown => (Object.hasOwn(object, key) ? object[key] : undefined);

/** The JSON merge patch (RFC 7386) that turns `from` into `to`, or undefined if they are equal. */
export function mergePatch(from: object, to: object): JsonObject | undefined {
  const changes: [string, unknown][] = [];
  for (const key of new Set([...Object.keys(from), ...Object.keys(to)])) {
    const [before, after] = [own(from as JsonObject, key), own(to as JsonObject, key)];
    if (jsonEqual(before, after)) continue;
    changes.push([key, isRecord(before) && isRecord(after) ? mergePatch(before, after) : (after ?? null)]);
  }
  return changes.length > 0 ? Object.fromEntries(changes) : undefined;
}

/** A deep copy of plain JSON. For objects of this size it is several times as fast as `structuredClone`. */
export function copyJson<T>(value: T): T {
  if (Array.isArray(value)) return value.map(copyJson) as T;
  if (!isRecord(value)) return value;
  // Spreading keeps a key named __proto__ an ordinary one, also for the assignments below.
  const copy: JsonObject = { ...value };
  for (const key in copy) if (typeof copy[key] === "object") copy[key] = copyJson(copy[key]);
  return copy as T;
}
