import { expect, test } from "@jest/globals";
import { formatSelector } from "./label-selector.js";
import { parseSelector } from "./parse-selector.js";

test.each([
  ["region=eu", "region in (eu)"],
  [" region == eu , tier!=gold ", "region in (eu),tier notin (gold)"],
  ["example.com/tier in ( gold, silver ),!paused,ready", "example.com/tier in (gold,silver),!paused,ready"],
  ["a notin (in),b=", "a notin (in),b in ()"],
])("%j reads as %j", (text, want) => {
  expect(formatSelector(parseSelector(text))).toBe(want);
  expect(parseSelector(want)).toEqual(parseSelector(text));
});

test.each(["", "a,", "a=b c", "a in b", "a in (b", "a in (b c)", "!", "!a=b", "-a", "a/b/c", "a=b!", "a>1", "=b"])(
  "%j is refused with an example",
  (text) => expect(() => parseSelector(text)).toThrow(/Cannot read the label selector: .*Write it like/),
);
