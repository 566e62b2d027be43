import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { redact } from "./redaction.js";

const base64 = (text) => Buffer.from(text).toString("base64");
const secret = { kind: "Secret", data: { a: base64("line one\nline two") }, stringData: { pin: 1234, short: "in" } };

test.each([
  ['bad value "line one\\nline two"', 'bad value "[redacted]"'],
  [`starts with ${base64("line one\nline two").slice(0, 10)}...`, "starts with [redacted]..."],
  ["got Value:1234}", "got Value:[redacted]}"],
  ["invalid: in", "invalid: [redacted]"],
  ["[]byte{0x6c, 0x69} or [108 105]", "[redacted] or [redacted]"],
])("%s", (message, want) => expect(redact(message, secret)).toBe(want));

test("other kinds are quoted freely", () => {
  expect(redact("1234", { ...secret, kind: "ConfigMap" })).toBe("1234");
});

test("no spelling of a value survives", () => {
  const hides = (value, spell) =>
    !redact(`<${spell(value)}>`, { kind: "Secret", stringData: { value } }).includes(spell(value));
  const spellings = fc.constantFrom(String, base64, (text) => JSON.stringify(text).slice(1, -1));
  fc.assert(fc.property(fc.stringMatching(/^[A-Z0-9"\\é]{1,30}$/), spellings, hides), { seed: 7 });
});
