import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { isRecord, jsonEqual, mergePatch } from "./json.js";

test.each([
  { rule: "key order does not count", a: { x: 1, y: 2 }, b: { y: 2, x: 1 }, want: true },
  { rule: "an undefined field is absent", a: { x: undefined }, b: {}, want: true },
  { rule: "null is not absent", a: { x: null }, b: {}, want: false },
  { rule: "list order counts", a: [1, 2], b: [2, 1], want: false },
  { rule: "a list is not its prefix", a: [1], b: [1, 2], want: false },
  { rule: "an empty list is not an empty object", a: [], b: {}, want: false },
  { rule: "a number is not its text", a: 1, b: "1", want: false },
  { rule: "inherited names are ordinary keys", a: { constructor: "x" }, b: {}, want: false },
])("jsonEqual: $rule", ({ a, b, want }) => {
  expect([jsonEqual(a, b), jsonEqual(b, a)]).toEqual([want, want]);
});

test.each([
  { rule: "equal objects need none", from: { x: { y: 1 } }, to: { x: { y: 1 } }, want: undefined },
  { rule: "a dropped field becomes null", from: { x: 1, y: 2 }, to: { x: 1 }, want: { y: null } },
  {
    rule: "only the changed leaf is sent",
    from: { x: { y: 1, z: 1 } },
    to: { x: { y: 2, z: 1 } },
    want: { x: { y: 2 } },
  },
  { rule: "a list is replaced whole", from: { x: [1, 2] }, to: { x: [1, 3] }, want: { x: [1, 3] } },
  {
    rule: "false and empty values are kept",
    from: {},
    to: { x: false, y: "", z: {} },
    want: { x: false, y: "", z: {} },
  },
])("mergePatch: $rule", ({ from, to, want }) => {
  expect(mergePatch(from, to)).toEqual(want);
});

const key = fc.constantFrom("a", "b", "constructor", "__proto__");
// A merge patch cannot set a field to null, so there are no nulls.
const { object } = fc.letrec((tie) => ({
  object: fc.dictionary(key, tie("value"), { maxKeys: 3 }),
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(0, 1, "", "a", false),
    fc.array(fc.nat(1), { maxLength: 2 }),
    tie("object"),
  ),
}));

function applyPatch(target, patch) {
  if (!isRecord(patch)) return patch;
  const fields = new Map(isRecord(target) ? Object.entries(target) : []);
  for (const [name, value] of Object.entries(patch)) {
    if (value === null) fields.delete(name);
    else fields.set(name, applyPatch(fields.get(name), value));
  }
  return Object.fromEntries(fields);
}

const canonical = (value) =>
  JSON.stringify(value, (_, field) =>
    isRecord(field)
      ? [
          "object",
          ...Object.keys(field)
            .sort()
            .map((name) => [name, field[name]]),
        ]
      : field,
  );

test("applying the patch gives the target, and only equal objects have no patch", () => {
  const property = fc.property(object, object, (from, to) => {
    const patch = mergePatch(from, to);
    const same = canonical(from) === canonical(to);
    expect(canonical(applyPatch(from, patch ?? {}))).toBe(canonical(to));
    expect([patch === undefined, jsonEqual(from, to)]).toEqual([same, same]);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
