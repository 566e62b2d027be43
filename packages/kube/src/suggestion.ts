import { closest, distance } from "fastest-levenshtein";

/** `Did you mean "x"?` if one of the `known` names is near the mistyped one. */
export function didYouMean(typed: string, known: readonly string[]): string | undefined {
  if (known.length === 0) return undefined;
  const nearest = closest(typed.toLowerCase(), known);
  return distance(typed.toLowerCase(), nearest.toLowerCase()) <= Math.max(2, typed.length / 3)
    ? `Did you mean "${nearest}"?`
    : undefined;
}
