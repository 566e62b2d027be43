import { expect, test } from "@jest/globals";
import { sourceOf, Throttle } from "./throttle.js";

test("a source is blocked while enough of its failures are recent, and no other is", () => {
  const throttle = new Throttle({ failures: 3, failureWindowMs: 100 });
  for (const at of [0, 10]) throttle.fail("a", at);
  expect(throttle.blocks("a", 20)).toBe(false);
  throttle.fail("a", 20);
  expect([20, 99, 100].map((at) => throttle.blocks("a", at))).toEqual([true, true, false]);
  expect(throttle.blocks("b", 20)).toBe(false);
});

test.each([
  ["192.0.2.1", "::ffff:192.0.2.1", true],
  ["2001:db8::1", "2001:db8::ffff:2", true],
  ["2001:db8::1", "2001:db8:0:1::1", false],
  ["::ffff:192.0.2.1", "::ffff:192.0.2.2", false],
])("%s and %s are one source: %s", (a, b, same) => expect(sourceOf(a) === sourceOf(b)).toBe(same));
