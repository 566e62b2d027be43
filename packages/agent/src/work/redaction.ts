import { isRecord, messageOf } from "@spokewise/api";
import { KubeApiError } from "@spokewise/kube";
import { fieldOf } from "./fields/field-set.js";

const MASK = "[redacted]";
/** A run this long that also occurs in a Secret counts as a quotation. Shorter values count as whole words. */
const RUN = 8;
const MAX_MESSAGE = 4096;
const GO_BYTES = /\[\](?:byte|uint8)\{[^}]*\}?|\[\d+(?: \d+)+\]?/g;

/** Each value of a Secret, in the spellings that a message might use. */
function spellings(secret: unknown): string[] {
  const valuesOf = (field: string): string[] => {
    const holder = fieldOf(secret, field);
    const values = isRecord(holder) ? Object.values(holder) : [holder];
    return values
      .filter((value) => value != null)
      .map((value) => (typeof value === "string" ? value : JSON.stringify(value)));
  };
  return [
    ...valuesOf("data").flatMap((value) => [value, Buffer.from(value, "base64").toString()]),
    ...valuesOf("stringData").flatMap((value) => [value, Buffer.from(value).toString("base64")]),
  ].flatMap((value) => [value.trim(), JSON.stringify(value).slice(1, -1)]);
}

/** `message` without the data of any Secret among `objects`, quoted whole or in part. */
export function redact(message: string, ...objects: unknown[]): string {
  const secrets = objects.filter((object) => fieldOf(object, "kind") === "Secret");
  if (secrets.length === 0) return message;
  const text = message.slice(0, MAX_MESSAGE + RUN).replace(GO_BYTES, MASK);
  const values = [...new Set(secrets.flatMap(spellings))].filter(Boolean);
  const hidden = new Array<boolean>(text.length).fill(false);

  const all = values.join("\0");
  for (let at = 0; at + RUN <= text.length; at++)
    if (all.includes(text.slice(at, at + RUN))) hidden.fill(true, at, at + RUN);
  const isWordAt = (at: number): boolean => /[a-z\d]/i.test(text[at] ?? "");
  for (const value of values.filter(({ length }) => length < RUN)) {
    for (let at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + 1)) {
      const end = at + value.length;
      if (value.length > 3 || !(isWordAt(at - 1) || isWordAt(end))) hidden.fill(true, at, end);
    }
  }
  const kept = hidden.slice(0, MAX_MESSAGE);
  return kept.map((hide, at) => (hide ? (hidden[at - 1] ? "" : MASK) : text[at])).join("");
}

/** What the hub is told about an error that concerns `objects`: the API server's own words, if it was the one to refuse. */
export function explain(error: unknown, ...objects: unknown[]): string {
  return redact((error instanceof KubeApiError && error.serverMessage) || messageOf(error), ...objects);
}
