// YAML as kubectl reads it: version 1.1 (`yes` is true, `0644` is octal), but dates and `22:22` stay text.
import { isNode, LineCounter, parseAllDocuments, stringify, type Document, type ScalarTag, type Tags } from "yaml";
import { messageOf, SpokewiseError } from "@spokewise/api";

const numeric = (tag: string, test: RegExp, resolve: (text: string) => number): ScalarTag => ({
  tag: `tag:yaml.org,2002:${tag}`,
  default: true,
  test,
  resolve: (text) => resolve(text.replaceAll("_", "")),
});

const OCTAL = numeric("int", /^0o[0-7_]+$/, (text) => parseInt(text.slice(2), 8));
const FLOAT = numeric("float", /^[-+]?(\.[0-9]+|[0-9][0-9_]*(\.[0-9_]*)?)([eE][-+]?[0-9]+)?$/, Number);

function kubectlTags(tags: Tags): Tags {
  const kept = tags.filter((tag) => {
    if (typeof tag === "string") return true;
    if (tag.tag.endsWith(":timestamp") || ("format" in tag && tag.format === "TIME")) return false;
    return !tag.tag.endsWith(":float") || ("test" in tag && tag.test?.test(".inf"));
  });
  return [...kept, OCTAL, FLOAT];
}

export interface YamlDocument {
  value: unknown;
  /** The line of the value at `path`, or of the nearest value around it that exists. */
  lineOf(path?: readonly (string | number)[]): number;
}

const invalid = (source: string, line: number, problem: string): SpokewiseError =>
  new SpokewiseError("YAML_INVALID", `${source}:${line}: not valid YAML: ${problem}. Correct that line.`, {
    terminal: true,
  });

function offsetOf(document: Document, path: readonly (string | number)[]): number {
  const node = path.length > 0 ? document.getIn(path, true) : document.contents;
  if (isNode(node) && node.range) return node.range[0];
  return path.length > 0 ? offsetOf(document, path.slice(0, -1)) : 0;
}

/** The documents of a YAML or JSON text, without the empty ones. Errors give `source` and the line. */
export function parseYaml(text: string, source: string): YamlDocument[] {
  const lineCounter = new LineCounter();
  // Pretty errors quote the source, which may be a Secret or a kubeconfig.
  const options = {
    version: "1.1",
    uniqueKeys: false,
    customTags: kubectlTags,
    prettyErrors: false,
    logLevel: "error",
  } as const;
  return parseAllDocuments(text, { ...options, lineCounter }).flatMap((document) => {
    const lineOf: YamlDocument["lineOf"] = (path = []) => lineCounter.linePos(offsetOf(document, path)).line;
    const [error] = document.errors;
    // What follows a colon in the library's messages is a piece of the source too.
    if (error) throw invalid(source, lineCounter.linePos(error.pos[0]).line, error.message.replace(/: .*/s, ""));
    try {
      const value: unknown = document.toJS({ maxAliasCount: 10_000 });
      return value == null ? [] : [{ value, lineOf }];
    } catch (cause) {
      throw invalid(source, lineOf(), messageOf(cause));
    }
  });
}

/** Documents that kubectl reads back as the same values. */
export function formatYaml(documents: readonly unknown[]): string {
  const options = {
    version: "1.1",
    compat: "core",
    aliasDuplicateObjects: false,
    lineWidth: 0,
    directives: false,
  } as const;
  return documents.map((document) => stringify(document, options)).join("---\n");
}
