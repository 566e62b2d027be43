import { SpokewiseError } from "@spokewise/api";

const STRING = String.raw`"(?:\\.|[^"\\])*"`;
const LITERAL = new RegExp(String.raw`^(?:${STRING}|-?\d+(?:\.\d+)?|true|false|null)`);
const NAME = new RegExp(String.raw`^(?:\.([A-Za-z_]\w*)|\.(${STRING})|\.?\[\s*(${STRING})\s*\])\??`);
const INDEX = /^\.?\[\s*(-?\d+|-?\d*:-?\d*|)\s*\]\??/;
const MAX_LENGTH = 2048;
const MAX_PATHS = 64;

/** Reads the jq expressions that name places: fields, indexes, `[]`, pipes, commas, and `select` with comparisons. */
class JqReader {
  #rest: string;

  constructor(private readonly expression: string) {
    this.#rest = expression.trim();
  }

  read(): string[] {
    if (this.expression.length > MAX_LENGTH) this.#refuse();
    const paths = this.#pipeline([""]);
    if (this.#rest || paths.includes("")) this.#refuse();
    return paths;
  }

  #pipeline(inputs: string[]): string[] {
    let paths = inputs;
    do {
      const outputs: string[] = [];
      do outputs.push(...this.#term(paths));
      while (this.#take(/^,/));
      if (outputs.length > MAX_PATHS) this.#refuse();
      paths = outputs;
    } while (this.#take(/^\|/));
    return paths;
  }

  #term(inputs: string[]): string[] {
    let paths = inputs;
    if (this.#take(/^select\s*\(/)) {
      const test = this.#closed(this.#test());
      // A JSONPath filters a collection's members, so `select` has to follow `[]` or another `select`.
      paths = inputs.map((path) => {
        if (path.endsWith("[*]")) return `${path.slice(0, -3)}[?(${test})]`;
        return path.endsWith(")]") ? `${path.slice(0, -1)} && (${test})]` : this.#refuse();
      });
    } else if (this.#take(/^\(/)) paths = this.#closed(this.#pipeline(inputs));
    else if (!this.#rest.startsWith(".")) this.#refuse();
    const steps = this.#steps();
    return paths.map((path) => path + steps);
  }

  #steps(): string {
    for (let steps = ""; ;) {
      const name = this.#take(NAME);
      const index = name ? undefined : this.#take(INDEX);
      if (name) steps += `[${name[2] ?? name[3] ?? JSON.stringify(name[1])}]`;
      else if (index) steps += `[${index[1] || "*"}]`;
      else {
        if (!steps) this.#take(/^\.(?!\.)/);
        return steps;
      }
    }
  }

  #test(): string {
    let test = this.#comparison();
    for (let word; (word = this.#take(/^(and|or)\b/));)
      test += ` ${word[1] === "or" ? "||" : "&&"} ${this.#comparison()}`;
    return test;
  }

  #comparison(): string {
    if (this.#take(/^\(/)) return `(${this.#closed(this.#test())})`;
    const left = this.#operand();
    const operator = this.#take(/^(?:[=!]=|[<>]=?)/)?.[0];
    if (!operator) return `(${left} && ${left} != false && ${left} != null)`;
    const right = this.#operand();
    // To jq a missing field is null.
    if (right === "null" && operator === "==") return `(!${left} || ${left} == null)`;
    if (right === "null" && operator === "!=") return `(${left} && ${left} != null)`;
    return `${left} ${operator} ${right}`;
  }

  #operand(): string {
    return this.#take(LITERAL)?.[0] ?? (this.#rest.startsWith(".") ? `@${this.#steps()}` : this.#refuse());
  }

  #closed<T>(inner: T): T {
    return this.#take(/^\)\??/) ? inner : this.#refuse();
  }

  #take(pattern: RegExp): RegExpExecArray | undefined {
    const match = pattern.exec(this.#rest) ?? undefined;
    if (match) this.#rest = this.#rest.slice(match[0].length).trimStart();
    return match;
  }

  #refuse(): never {
    const place = this.#rest ? `at ${JSON.stringify(this.#rest.slice(0, 20))}` : "at its end";
    const message =
      `The jq path ${JSON.stringify(this.expression.slice(0, 200))} is not supported ${place}. Use fields, indexes, ` +
      '[] and select with comparisons, as in .spec.containers[] | select(.name == "app") | .image';
    throw new SpokewiseError("PATH_INVALID", message, { terminal: true });
  }
}

/** The JSONPaths that select what a jq path expression does. */
export const jqToJsonPaths = (expression: string): string[] => new JqReader(expression).read();
