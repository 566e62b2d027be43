import { expect, test } from "@jest/globals";
import { Pace } from "./pace.js";

test("a refusal is retried when its time has come or the object has changed, and within a minute", () => {
  const pace = new Pace();
  for (let count = 0; count < 30; count++) pace.failed(new Error("no"), "1", 0);
  expect(() => pace.checkRetry("1", 40_000)).toThrow("no");
  expect(() => pace.checkRetry("2", 0)).not.toThrow();
  expect(() => pace.checkRetry("1", 60_000)).not.toThrow();
});

function afterRepairs(count, intervalMs) {
  const pace = new Pace();
  for (let index = 0; index < count; index++) if (pace.mayRepair(index * intervalMs)) pace.repaired(index * intervalMs);
  return pace;
}

test.each([
  { rule: "ten repairs in a row are no fight", count: 10, intervalMs: 0, contested: false },
  { rule: "eleven are", count: 11, intervalMs: 0, contested: true },
  { rule: "occasional repairs never are", count: 100, intervalMs: 30_000, contested: false },
])("$rule", ({ count, intervalMs, contested }) => expect(afterRepairs(count, intervalMs).contested).toBe(contested));

test("a fight lasts through its longest delays, and ends after half a minute of peace", () => {
  const pace = afterRepairs(11, 0);
  let now = 0;
  for (let round = 0; round < 15; round++) {
    expect(pace.mayRepair(now)).toBe(false);
    now = pace.nextAt(now);
    expect([pace.mayRepair(now), pace.contested]).toEqual([true, true]);
    pace.repaired(now);
  }
  expect(now).toBeGreaterThan(30 * 60_000);
  pace.settled(pace.nextAt(now));
  expect(pace.contested).toBe(false);
});
