import { isRecord } from "@spokewise/api";

export type Variables = ReadonlyMap<string, string>;

// Only what can name a variable, so that the `{{ $labels.job }}` of an alerting rule passes through.
const REFERENCE = /\{\{([A-Za-z_]\w*)\}\}/g;

/** A copy with each `{{NAME}}` in its strings and keys replaced. What a variable holds is never read again. */
export function substitute<T>(root: T, variables: Variables): T {
  const fill = (text: string): string => text.replace(REFERENCE, (_, name: string) => variables.get(name) ?? "");
  function copy(value: unknown): unknown {
    if (typeof value === "string") return fill(value);
    if (Array.isArray(value)) return value.map(copy);
    if (!isRecord(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, field]) => [fill(key), copy(field)]));
  }
  return copy(root) as T;
}
