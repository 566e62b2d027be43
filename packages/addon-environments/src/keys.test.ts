import { readFileSync } from "node:fs";
import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { decodeText } from "@spokewise/kube";
import { newKey } from "../test/ssh-client.js";
import { parsePublicKey, readPublicKeys } from "./keys.js";

const [ed, ec] = [newKey("ed"), newKey("ec", "-t", "ecdsa", "-b", "384")];

test.each([ed, ec])("the fingerprint of $line is ssh-keygen's", ({ line, fingerprint }) => {
  expect(parsePublicKey(line)).toMatchObject({ line, fingerprint });
});

test.each(["utf8", "utf16le"])(
  "a file in %s with a mark, remarks and Windows line ends reads like a clean one",
  (encoding) => {
    const bytes = Buffer.from(`\ufeff# owners\r\n\r\n  ${ed.line} \r\n${ec.line.replace(" ", "\t")}`, encoding);
    expect(readPublicKeys(decodeText(bytes, "f"), "f")).toEqual([ed.line, ec.line]);
  },
);

test.each([
  ["a private key", readFileSync(ed.file, "utf8"), /is a private key.*\.pub/],
  ["options", `${ed.line}\nfrom="192.0.2.1" ${ec.line}`, /Line 2 of f .*without options/],
  ["a key that is cut short", ed.line.slice(0, 40), /damaged/],
  ["a key under another type", ed.line.replace("ssh-ed25519", "ssh-rsa"), /damaged/],
  ["a weak key", newKey("weak", "-t", "rsa", "-b", "1024").line, /only 1024 bits/],
  ["no key", "# none\n", /has no key/],
])("a file with %s is refused, and not quoted", (_, text, message) => {
  expect(() => readPublicKeys(text, "f")).toThrow(message);
  expect(() => readPublicKeys(text, "f")).not.toThrow(/AAAA/);
});

test("a damaged key never crashes the parser", () => {
  fc.assert(
    fc.property(fc.constantFrom(ed.line, ec.line), fc.nat(120), fc.nat(8), fc.base64String(), (line, at, cut, junk) => {
      const result = parsePublicKey(line.slice(0, at) + junk + line.slice(at + cut));
      expect(typeof result === "string" || result.fingerprint.startsWith("SHA256:")).toBe(true);
    }),
    { seed: 1, numRuns: 500 },
  );
});
