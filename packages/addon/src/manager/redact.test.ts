import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { configMap, secret } from "../../test/objects.js";
import { redact } from "./redact.js";

const base64 = (text) => Buffer.from(text).toString("base64");
const known = [
  secret("a", { password: "tr0ub4dor&3-horse", pin: "4711", key: 'ab"cd\nef"gh' }),
  { ...secret("b", {}), data: { token: base64("zq81-xk42-mm07") } },
  configMap("c", { note: "public words" }),
];

test.each([
  ["cannot log in with tr0ub4dor&3-horse today", "cannot log in with [redacted] today"],
  [`Unexpected token, "tr0ub4dor&"... is not valid JSON`, 'Unexpected token, "[redacted]"... is not valid JSON'],
  [`data[password]: ${base64("tr0ub4dor&3-horse")}`, "data[password]: [redacted]"],
  [`zq81-xk42-mm07, that is ${base64("zq81-xk42-mm07")}`, "[redacted], that is [redacted]"],
  [JSON.stringify({ key: 'ab"cd\nef"gh' }), '{"key":"[redacted]"}'],
  ["pin 4711 at port 47110", "pin [redacted] at port 47110"],
  ["Invalid value: []byte{0x61, 0x62}: no", "Invalid value: [redacted]: no"],
  ["map[key:[115 51 99 114 51 116]]", "map[key:[redacted]]"],
  ["public words", "public words"],
])("%s", (text, want) => {
  expect(redact(text, known)).toBe(want);
});

test("no piece of a secret of six characters or more survives", () => {
  const value = fc.stringMatching(/^[A-Z0-9+/]{12,60}$/);
  fc.assert(
    fc.property(value, fc.nat(6), fc.nat(40), (password, from, extra) => {
      const text = `failed near "${password.slice(from, from + 6 + extra)}" in the input`;
      expect(redact(text, [secret("a", { password })])).toBe('failed near "[redacted]" in the input');
    }),
    { seed: 2 },
  );
});
