import { JSONPathEnvironment, type JSONValue } from "json-p3";
import { messageOf, SpokewiseError } from "@spokewise/api";

export interface Match {
  value: unknown;
  location: (string | number)[];
}

const TOKEN =
  /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|(?<=[=<>]\s*-?)\d+\.\d+|(?<!\.)\.(?=\[)|(\.\.?)((?:\\.|[^\\.[\]()\s=!<>,&|*'"])+)/g;

/** kubectl's dialect as RFC 9535, which allows fewer characters after a dot and has no escaped dots. */
function standardPath(path: string): string {
  const bare = path
    .trim()
    .replace(/^\{(.*)\}$/s, "$1")
    .replace(/^[$@]/, "");
  if (bare === ".") return "$";
  const rooted = /^[.[]/.test(bare) ? bare : `.${bare}`;
  return `$${rooted.replace(TOKEN, (token, dots?: string, name?: string) => {
    if (name !== undefined) return `${dots === ".." ? dots : ""}[${JSON.stringify(name.replace(/\\(.)/g, "$1"))}]`;
    return token === "." ? "" : token.replace(/\\(.)/g, (escape, char) => (char === "." ? "." : escape));
  })}`;
}

const parser = new JSONPathEnvironment();
// kubectl has no such functions, and their regular expressions could block the agent.
for (const name of ["match", "search"]) parser.functionRegister.delete(name);

/** Everything in `object` that a kubectl JSONPath selects. */
export function queryPath(path: string, object: unknown): Match[] {
  try {
    return parser.query(standardPath(path), object as JSONValue).nodes;
  } catch (cause) {
    const problem = messageOf(cause).replace(/ \('.*$/s, "");
    const message = `${JSON.stringify(path)} is not a valid JSONPath: ${problem}. Write it like .status.conditions[?(@.type=="Ready")].status`;
    throw new SpokewiseError("PATH_INVALID", message, { terminal: true });
  }
}
