export const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? "" : "s"}`;

const SHOWN = 5;

/** The first few of what may be thousands. */
export function sample(items: readonly string[]): string {
  const rest = items.length - SHOWN;
  return items.slice(0, SHOWN).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

/** An indented list, to follow a colon. */
export const bullets = (lines: readonly string[]): string => lines.map((line) => `\n  ${line}`).join("");
