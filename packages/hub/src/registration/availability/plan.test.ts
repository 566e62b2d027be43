import { expect, test } from "@jest/globals";
import { SKIP_CLOCK_CHECK_ANNOTATION } from "@spokewise/api";
import { graceLeftMs, observe, planClockSync } from "./plan.js";

const cluster = (leaseDurationSeconds, annotations = {}) => ({
  metadata: { annotations },
  spec: { leaseDurationSeconds },
});
const lease = (ms) => ({ spec: { renewTime: new Date(ms).toISOString() } });
const first = observe(undefined, cluster(60), lease(-1e9), 0);

test.each([
  ["a hub that has just started gives an old lease its whole grace", first, 0, 0, 300_000],
  ["an unchanged lease runs out after five periods", observe(first, cluster(60), lease(-1e9), 300_000), 0, 300_000, 0],
  [
    "a renewal counts from its arrival, whatever time it bears",
    observe(first, cluster(60), lease(-1e8), 9000),
    0,
    9000,
    300_000,
  ],
  ["a deleted lease is no renewal", observe(first, cluster(60), undefined, 9000), 0, 9000, 291_000],
  [
    "a shorter period starts when the agent could learn of it",
    observe(first, cluster(2), lease(-1e9), 50_000),
    0,
    50_000,
    10_000,
  ],
  ["a period of 0 is the default", observe(undefined, cluster(0), lease(0), 0), 0, 0, 300_000],
  ["the hub's own outage does not count", first, 400_000, 400_000, 300_000],
])("%s", (_, sighting, recoveredAt, now, want) => expect(graceLeftMs(sighting, recoveredAt, now)).toBe(want));

test.each([
  [299_999, {}, "True"],
  [300_000, {}, "False"],
  [-300_000, {}, "False"],
  [-300_000, { [SKIP_CLOCK_CHECK_ANNOTATION]: "true" }, "True"],
])("a clock that is %d ms ahead, with annotations %j, is synced: %s", (skewMs, annotations, want) => {
  const given = cluster(60, annotations);
  expect(planClockSync(given, observe(first, given, lease(skewMs), 0)).status).toBe(want);
});

test("a renewal that the hub did not see happen says nothing about the clock", () => {
  expect(planClockSync(cluster(60), first)).toBeUndefined();
});
