// Lists and numbers in messages.

export const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? "" : "s"}`;

export const quoted = (names: readonly string[]): string => names.map((name) => `"${name}"`).join(", ");

/** The first few of what may be thousands, and then an item that counts the rest. */
export const firstFew = (items: readonly string[], shown: number): string[] => [
  ...items.slice(0, shown),
  ...(items.length > shown ? [`and ${items.length - shown} more`] : []),
];

/** The same as a phrase. */
export function sample(items: readonly string[], shown = 5): string {
  const few = firstFew(items, shown);
  return [few.slice(0, shown).join(", "), ...few.slice(shown)].join(" ");
}

/** An indented list, to follow a colon. */
export const bullets = (lines: readonly string[]): string => lines.map((line) => `\n  ${line}`).join("");
