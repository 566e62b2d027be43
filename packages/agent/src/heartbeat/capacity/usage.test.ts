import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { freeScores, requestsOf, shareInUse, withSample } from "./usage.js";

const historyOf = (shares) => shares.reduce((history, cpu) => withSample(history, { cpu, memory: 0 }), []);

test.each([
  ["no samples give no score", [], undefined],
  ["one sample is not padded with zeros", [1], -100],
  ["half in use is 0", [0, 1], 0],
  ["the newest of twenty weighs a twentieth", [...Array(19).fill(0), 1], 90],
  ["and so does the oldest", [1, ...Array(19).fill(0)], 90],
  ["the one before that is forgotten", [1, ...Array(20).fill(0)], 100],
])("%s", (_, shares, want) => expect(freeScores(historyOf(shares))?.cpu).toBe(want));

test("the score is the mean of the last twenty samples", () => {
  fc.assert(
    fc.property(fc.array(fc.nat(100), { minLength: 1, maxLength: 60, size: "max" }), (percents) => {
      const last = percents.slice(-20);
      const want = 100 - (2 * last.reduce((a, b) => a + b)) / last.length;
      expect(Math.abs(freeScores(historyOf(percents.map((each) => each / 100))).cpu - want)).toBeLessThan(0.51);
    }),
    { seed: 4 },
  );
});

const container = (cpu, more = {}) => ({ resources: { requests: { cpu } }, ...more });

test.each([
  ["containers add up", { containers: [container("1"), container("500m"), {}] }, 1.5],
  [
    "a larger init container decides",
    { containers: [container("1")], initContainers: [container("2"), container("3")] },
    3,
  ],
  [
    "a sidecar runs beside the others",
    { containers: [container("1")], initContainers: [container("1", { restartPolicy: "Always" })] },
    2,
  ],
  [
    "a pod's own request and its overhead count",
    { ...container("4"), containers: [container("1")], overhead: { cpu: "250m" } },
    4.25,
  ],
])("%s", (_, spec, want) => expect(requestsOf({ spec }).cpu).toBe(want));

test("use is measured on the given nodes alone, and is at most all of them", () => {
  const nodes = [{ metadata: { name: "a" }, status: { allocatable: { cpu: "4", memory: "1Ki" } } }];
  const loads = [
    { node: "a", cpu: 1, memory: 2048 },
    { node: "b", cpu: 9, memory: 0 },
  ];
  expect(shareInUse(nodes, loads)).toEqual({ cpu: 0.25, memory: 1 });
  expect(shareInUse([], loads)).toBeUndefined();
});
