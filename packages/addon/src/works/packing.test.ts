import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { configMap, sized } from "../../test/objects.js";
import { itemOf, pack, WORK_LIMIT_BYTES } from "./packing.js";

const measured = new Map();
// Measuring large objects again in every run would take most of the property test's time.
function item(name, kib) {
  if (!measured.has(name + kib)) measured.set(name + kib, itemOf(sized(name, kib)));
  return measured.get(name + kib);
}
const items = (sizes) => Object.entries(sizes).map(([name, kib]) => item(name, kib));
const objects = (sizes) => items(sizes).map(({ manifest }) => manifest);
const bin = (index, sizes, outcome = "safe") => ({ index, manifests: objects(sizes), outcome: () => outcome });
const sizesOf = (manifests) =>
  Object.fromEntries(manifests.map((each) => [each.metadata.name, each.data.key.length / 1024]));
const shown = ({ moving, works }) => [
  moving,
  ...works.map(({ index, manifests }) => [index, ...Object.entries(sizesOf(manifests)).flat()].join(" ")),
];

test.each([
  {
    rule: "objects keep the order of the render",
    bins: [],
    wanted: { b: 1, a: 90, c: 2 },
    want: [false, "0 b 1 a 90 c 2"],
  },
  { rule: "nothing needs no work", bins: [bin(0, { a: 1 })], wanted: {}, want: [false] },
  {
    rule: "a large first object leaves no empty work",
    bins: [],
    wanted: { a: 450, b: 1 },
    want: [false, "0 a 450", "1 b 1"],
  },
  {
    rule: "an object stays where it is, though an earlier work has room",
    bins: [bin(0, { a: 300 }), bin(1, { b: 300 })],
    wanted: { a: 1, b: 1 },
    want: [false, "0 a 1", "1 b 1"],
  },
  {
    rule: "a new work never takes a live work's number",
    bins: [bin(1, { a: 300 })],
    wanted: { a: 300, b: 300, c: 300 },
    want: [false, "1 a 300", "0 b 300", "2 c 300"],
  },
  { rule: "nor that of one being deleted", bins: [], reserved: [0], wanted: { a: 1 }, want: [false, "1 a 1"] },
  {
    rule: "growth within the limit moves nothing",
    bins: [bin(0, { a: 190, b: 190 })],
    wanted: { a: 240, b: 240 },
    want: [false, "0 a 240 b 240"],
  },
  {
    rule: "past the limit, an object is first copied as it is",
    bins: [bin(0, { a: 190, b: 190 })],
    wanted: { a: 300, b: 300 },
    want: [true, "1 b 190"],
  },
  {
    rule: "nothing is written until the cluster has the copy",
    bins: [bin(0, { a: 190, b: 190 }), bin(1, { b: 190 }, "pending")],
    wanted: { a: 300, b: 300 },
    want: [true],
  },
  {
    rule: "a copy that is refused gets the new content",
    bins: [bin(0, { a: 190, b: 190 }), bin(1, { b: 190 }, "failed")],
    wanted: { a: 300, b: 300 },
    want: [true, "1 b 300"],
  },
  {
    rule: "then the move is finished",
    bins: [bin(0, { a: 190, b: 190 }), bin(1, { b: 190 })],
    wanted: { a: 300, b: 300 },
    want: [false, "0 a 300", "1 b 300"],
  },
])("$rule", ({ bins, wanted, reserved, want }) => {
  expect(shown(pack(bins, items(wanted), reserved))).toEqual(want);
});

test("characters that Go escapes count at their escaped size", () => {
  const bytes = (key) => itemOf(configMap("a", { key, padding: "x".repeat(600) })).bytes;
  expect(bytes("<&>") - bytes("abc")).toBe(15);
});

test("tiny objects are spread over works, so that the status of each still fits", () => {
  const items = Array.from({ length: 2000 }, (_, index) => itemOf(configMap(`m${index}`, {})));
  expect(pack([], items).works.map(({ manifests }) => manifests.length)).toEqual([800, 800, 400]);
});

test("however objects grow and agents lag, works fit, nothing wanted is dropped, and the render arrives", () => {
  const release = fc.dictionary(fc.constantFrom(..."abcdefg"), fc.constantFrom(1, 60, 130, 200, 290, 480));
  const step = fc.record({ wanted: release, passes: fc.array(fc.integer({ min: 0, max: 7 }), { maxLength: 4 }) });
  fc.assert(
    fc.property(fc.array(step, { minLength: 1, maxLength: 5 }), (steps) => {
      const hub = new Map();
      const applied = new Map();
      const names = (manifests = []) => manifests.map(({ metadata }) => metadata.name);
      const isCurrent = (index) => String(names(applied.get(index))) === String(names(hub.get(index)));
      const onCluster = () => new Set(names([...applied.values()].flat()));

      function reconcile(wanted) {
        const bins = [...hub].map(([index, manifests]) => ({
          index,
          manifests,
          outcome: () => (isCurrent(index) ? "safe" : "pending"),
        }));
        const { moving, works } = pack(
          bins,
          wanted,
          [...applied.keys()].filter((index) => !hub.has(index)),
        );
        if (!moving) hub.clear();
        for (const { index, manifests } of works) {
          expect(items(sizesOf(manifests)).reduce((sum, { bytes }) => sum + bytes, 0)).toBeLessThanOrEqual(
            WORK_LIMIT_BYTES,
          );
          expect(manifests.length).toBeGreaterThan(0);
          hub.set(index, manifests);
        }
      }
      let alwaysWanted;
      function apply(index) {
        const before = onCluster();
        if (hub.has(index)) applied.set(index, hub.get(index));
        else applied.delete(index);
        expect([...before].filter((name) => alwaysWanted.includes(name) && !onCluster().has(name))).toEqual([]);
      }

      for (const { wanted, passes } of steps) {
        alwaysWanted = Object.keys(wanted).filter((name) => alwaysWanted?.includes(name) ?? true);
        const rendered = items(wanted);
        for (const index of passes) {
          reconcile(rendered);
          apply(index % 4);
        }
      }
      const { wanted } = steps.at(-1);
      for (let round = 0; round < 4; round++) {
        reconcile(items(wanted));
        for (const index of new Set([...applied.keys(), ...hub.keys()])) apply(index);
      }
      const delivered = [...applied.values()].flat();
      expect([delivered.length, sizesOf(delivered)]).toEqual([Object.keys(wanted).length, { ...wanted }]);
    }),
    { seed: 5, numRuns: 120 },
  );
});
