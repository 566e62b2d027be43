// Text that we did not write, such as an author's error or a server's refusal, can quote a Secret, or just a piece of
// one, as JSON.parse does. Before it reaches a condition or a log, all that it shares with a known Secret is hidden.
import { isRecord, type KubeObject, type Manifest } from "@spokewise/api";

/** A shared run this long is taken for a quotation. */
const WINDOW = 6;
const MAX_TEXT = 2048;
const HIDDEN = "[redacted]";
/** How Go prints the bytes of a field that it refuses. */
const GO_BYTES = /\[\](?:byte|uint8)\{[^}]*\}?|\[(?:\d{1,3} ){3,}\d{0,3}\]?/g;

const textsIn = (map: unknown): string[] =>
  Object.values(isRecord(map) ? map : {}).map((value) => (typeof value === "string" ? value : JSON.stringify(value)));

function secretsIn(object: KubeObject): string[] {
  if (object.kind !== "Secret") return [];
  const { data, stringData } = object as Manifest;
  const encoded = textsIn(data);
  const plain = [...textsIn(stringData), ...encoded.map((text) => Buffer.from(text, "base64").toString())];
  const forms = plain.flatMap((text) => [
    text,
    JSON.stringify(text).slice(1, -1),
    Buffer.from(text).toString("base64"),
  ]);
  return [...new Set([...encoded, ...forms].map((text) => text.trim()))].filter(Boolean);
}

/** Shorter secrets would match inside ordinary words, so they count only where they stand alone. */
function wholeMatches(text: string, secret: string): number[] {
  const found: number[] = [];
  for (let at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + 1)) {
    if (!/[a-z0-9]/i.test(text.charAt(at - 1) + text.charAt(at + secret.length))) found.push(at);
  }
  return found;
}

/** Hides the data of the Secrets among `objects`. */
export function redact(foreign: string, objects: readonly KubeObject[]): string {
  const text = foreign.slice(0, MAX_TEXT).replace(GO_BYTES, HIDDEN);
  const secrets = objects.flatMap(secretsIn);
  if (secrets.length === 0) return text;

  const windows = new Map<string, number[]>();
  for (let at = 0; at + WINDOW <= text.length; at++) {
    const window = text.slice(at, at + WINDOW);
    windows.set(window, [...(windows.get(window) ?? []), at]);
  }
  const hidden = new Array<boolean>(text.length).fill(false);
  for (const secret of secrets) {
    if (secret.length < WINDOW) for (const at of wholeMatches(text, secret)) hidden.fill(true, at, at + secret.length);
    for (let from = 0; from + WINDOW <= secret.length; from++) {
      const window = secret.slice(from, from + WINDOW);
      for (const at of windows.get(window) ?? []) hidden.fill(true, at, at + WINDOW);
      windows.delete(window);
    }
  }
  return hidden.map((hide, at) => (!hide ? text[at] : hidden[at - 1] ? "" : HIDDEN)).join("");
}
