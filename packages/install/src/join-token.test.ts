import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { readJoinToken } from "./join-token.js";

const NOW = 1_000_000;
const jwt = (claims) => `aGVhZA.${Buffer.from(JSON.stringify(claims)).toString("base64url")}.c2ln`;

test.each([
  { rule: "a bootstrap token is taken", text: "abcdef.0123456789abcdef" },
  { rule: "a token in its last second is taken", text: jwt({ exp: 1001 }) },
  { rule: "a token with no expiry is taken", text: jwt({}) },
  { rule: "the line ending and BOM of a file are dropped", text: `\uFEFF${jwt({})}\r\n` },
])("$rule", ({ text }) => {
  expect(readJoinToken(text, NOW)).toBe(text.trim());
});

test.each([
  { text: "", code: "TOKEN_INVALID" },
  { text: "abcdef0123456789abcdef", code: "TOKEN_INVALID" },
  { text: "abcdef.0123456789", code: "TOKEN_INVALID" },
  { text: jwt({}).replace(/\.[^.]*$/, ""), code: "TOKEN_INVALID" },
  { text: jwt({}).replace(".", ".\n"), code: "TOKEN_INVALID" },
  { text: jwt(null), code: "TOKEN_INVALID" },
  { text: jwt({ exp: 1000 }), code: "TOKEN_EXPIRED" },
  { text: jwt({ exp: -1e300 }), code: "TOKEN_EXPIRED" },
])("$text is refused with $code", ({ text, code }) => {
  expect(() => readJoinToken(text, NOW)).toThrow(expect.objectContaining({ code }));
});

test("a refusal never quotes the token", () => {
  const property = fc.property(fc.stringMatching(/^[A-Za-z0-9]{24,40}$/), (text) => {
    expect(() => readJoinToken(text, NOW)).toThrow(
      expect.objectContaining({ message: expect.not.stringContaining(text) }),
    );
  });
  fc.assert(property, { seed: 1 });
});
