import type { JSONPathEnvironment, JSONValue } from "json-p3";
import { messageOf, SpokewiseError } from "@spokewise/api";

export interface Match {
  value: unknown;
  location: (string | number)[];
}

const TOKEN =
  /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|(?<=[=<>]\s*-?)\d+\.\d+|(?<!\.)\.(?=\[)|(\.\.?)((?:\\.|[^\\.[\]()\s=!<>,&|*'"])+)/g;

/** kubectl's dialect as RFC 9535, which allows fewer characters after a dot and has no escaped dots. */
export function standardPath(path: string): string {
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

let environment: Promise<JSONPathEnvironment> | undefined;

async function loadEnvironment(): Promise<JSONPathEnvironment> {
  const loaded = new (await import("json-p3")).JSONPathEnvironment();
  // kubectl has no such functions, and their regular expressions could block the agent.
  for (const name of ["match", "search"]) loaded.functionRegister.delete(name);
  return loaded;
}

/** Everything in `object` that a kubectl JSONPath selects. */
export async function queryPath(path: string, object: unknown): Promise<Match[]> {
  const parser = await (environment ??= loadEnvironment());
  try {
    return parser.query(standardPath(path), object as JSONValue).nodes;
  } catch (cause) {
    const problem = messageOf(cause).replace(/ \('.*$/s, "");
    const message = `${JSON.stringify(path)} is not a valid JSONPath: ${problem}. Write it like .status.conditions[?(@.type=="Ready")].status`;
    throw new SpokewiseError("PATH_INVALID", message, { terminal: true });
  }
}
