import { isDnsSubdomain } from "./dns-name.js";
import { SpokewiseError } from "./error.js";
import type { LabelRequirement, LabelSelector } from "./label-selector.js";

const WORD = /^[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?$/;
const TOKEN = /==|!=|[=!(),]|[^\s=!(),]+/g;

export function isLabelKey(key: string): boolean {
  const slash = key.lastIndexOf("/");
  return WORD.test(key.slice(slash + 1)) && (slash < 0 || isDnsSubdomain(key.slice(0, slash)));
}

export const isLabelValue = (value: string): boolean => value === "" || WORD.test(value);

function requirementOf([key = "", sign, ...rest]: readonly string[]): LabelRequirement | undefined {
  if (key === "!") return sign && rest.length === 0 ? { key: sign, operator: "DoesNotExist" } : undefined;
  if (sign === undefined) return { key, operator: "Exists" };
  const operator = sign === "!=" || sign === "notin" ? "NotIn" : "In";
  if (["=", "==", "!="].includes(sign)) return rest.length > 1 ? undefined : { key, operator, values: [rest[0] ?? ""] };
  if (!["in", "notin"].includes(sign) || rest[0] !== "(" || rest.at(-1) !== ")") return undefined;
  const listed = rest.slice(1, -1).join(" ");
  return { key, operator, values: listed.split(",").map((value) => value.trim()) };
}

/** Reads a selector as `kubectl -l` takes it, such as `region=eu,tier in (gold,silver),!paused`. */
export function parseSelector(text: string): LabelSelector {
  const terms: string[][] = [[]];
  let open = false;
  for (const token of text.match(TOKEN) ?? []) {
    open = token === "(" || (open && token !== ")");
    if (token === "," && !open) terms.push([]);
    else terms.at(-1)?.push(token);
  }
  const matchExpressions = terms.map((term) => {
    const found = requirementOf(term);
    if (found && isLabelKey(found.key) && (found.values ?? []).every(isLabelValue)) return found;
    const problem =
      term.length > 0
        ? `${JSON.stringify(term.join(" ").slice(0, 100))} is not a valid requirement`
        : "a requirement is empty";
    const message = `Cannot read the label selector: ${problem}. Write it like region=eu,tier in (gold,silver),!paused`;
    throw new SpokewiseError("SELECTOR_INVALID", message, { terminal: true });
  });
  return { matchExpressions };
}
