import { expect, test } from "@jest/globals";
import { SharedResults } from "./shared-results.js";

const forever = new AbortController().signal;

test("shared work ends only when its last caller leaves", async () => {
  const results = new SharedResults(10, () => 1);
  const signals = [];
  const work = (signal) => new Promise(() => signals.push(signal));
  const callers = [new AbortController(), new AbortController()];
  const [first, second] = callers.map(({ signal }) => results.get("key", work, signal));
  callers[0].abort("gone");
  await expect(first).rejects.toBe("gone");
  expect(signals.map(({ aborted }) => aborted)).toEqual([false]);
  callers[1].abort("gone");
  await expect(second).rejects.toBe("gone");
  expect(signals.map(({ aborted }) => aborted)).toEqual([true]);
});

test("failures and the least recently used results are forgotten", async () => {
  const results = new SharedResults(2, () => 1);
  await expect(results.get("a", () => Promise.reject("failed"), forever)).rejects.toBe("failed");
  const worked = [];
  for (const key of "abacab") await results.get(key, async () => ({ count: worked.push(key) }), forever);
  expect(worked.join("")).toBe("abcb");
});
