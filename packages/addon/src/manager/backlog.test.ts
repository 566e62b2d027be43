import { expect, test } from "@jest/globals";
import { manualClock } from "../../../kube/test/manual-clock.js";
import { Backlog } from "./backlog.js";

test.each([
  { rule: "a status waits a second for its cluster's answer", busyUntil: -Infinity, dueAt: 1000 },
  { rule: "it waits while works go out", busyUntil: 4000, dueAt: 4250 },
  { rule: "it never waits over two minutes", busyUntil: Infinity, dueAt: 120_000 },
])("$rule", async ({ busyUntil, dueAt }) => {
  const clock = manualClock();
  const start = clock.now();
  const backlog = new Backlog(clock, () => Math.min(clock.now(), start + busyUntil));
  const released = [];
  backlog.due$.subscribe((key) => released.push([key, clock.now() - start]));
  for (const key of ["written meanwhile", "a"]) expect(backlog.holds(key)).toBe(true);
  backlog.forget("written meanwhile");
  for (let step = 0; step < 500; step++) await clock.advance(250);
  expect(released).toEqual([["a", dueAt]]);
  expect(backlog.holds("a")).toBe(false);
  backlog.forget("a");
  expect(backlog.holds("a")).toBe(true);
});
