import { expect, test } from "@jest/globals";
import { parseDuration } from "./duration.js";

test.each([
  ["0", 0],
  ["90s", 90_000],
  ["1h30m", 5_400_000],
  ["1.5m", 90_000],
  ["250ms", 250],
])("%s is %d ms", (text, want) => {
  expect(parseDuration(text)).toBe(want);
});

test.each(["", "60", "1d", "-5s", "5 s", "s", "1h30", "None"])("%j is no duration", (text) => {
  expect(parseDuration(text)).toBeUndefined();
});
