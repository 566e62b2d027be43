import { expect, test } from "@jest/globals";
import { union } from "./field-set.js";
import { merge } from "./merge.js";
import { fillIgnored, Ignored, project } from "./projection.js";

const leaves = (...names) => Object.fromEntries(names.map((name) => [`f:${name}`, {}]));
const item = (name, ...fields) => ({ [`k:{"name":"${name}"}`]: { ".": {}, ...leaves("name", ...fields) } });
const named = (...names) => names.map((name) => ({ name }));

test.each([
  {
    rule: "our dropped field goes and another's stays",
    wanted: { a: 2 },
    live: { a: 1, b: 1, c: 1 },
    ours: leaves("a", "b"),
    theirs: leaves("c"),
    want: { a: 2, c: 1 },
  },
  {
    rule: "what the server assigned, which nobody owns, stays",
    wanted: {},
    live: { ip: "1" },
    ours: leaves("a"),
    want: { ip: "1" },
  },
  {
    rule: "what another work wants stays",
    wanted: {},
    live: { a: 1, b: 1 },
    ours: leaves("a", "b"),
    others: [{ b: 1 }],
    want: { b: 1 },
  },
  {
    rule: "null takes nothing from another writer",
    wanted: { a: null },
    live: { a: 1 },
    theirs: leaves("a"),
    want: { a: 1 },
  },
  {
    rule: "an atomic map is replaced",
    wanted: { s: { a: 1 } },
    live: { s: { a: 1, b: 1 } },
    theirs: leaves("s"),
    want: { s: { a: 1 } },
  },
  {
    rule: "a key may be named constructor",
    wanted: {},
    live: { constructor: "1" },
    ours: leaves("a"),
    want: { constructor: "1" },
  },
  {
    rule: "our items take our order, around another's",
    wanted: named("c", "a"),
    live: named("a", "x", "b", "c"),
    ours: { ...item("a"), ...item("b"), ...item("c") },
    theirs: item("x"),
    want: named("c", "x", "a"),
  },
])("$rule", ({ wanted, live, ours, theirs, others = [], want }) => {
  expect(merge(wanted, live, { all: union(ours, theirs), ours, others })).toEqual(want);
});

const fields = { "f:list": { ...item("a", "v"), ...item("b") }, ...leaves("selector", "rules") };
const wanted = {
  list: [{ name: "a", v: 1 }, { name: "b" }],
  selector: { a: 1 },
  rules: [{ a: 1 }],
  off: false,
  free: new Ignored(1),
};
const settled = { list: wanted.list, selector: { a: 1 }, rules: [{ a: 1, defaulted: 1 }], free: 1 };

test.each([
  { rule: "another's field", change: { more: 1 }, drift: false },
  { rule: "another's item", change: { list: [{ name: "x" }, ...wanted.list] }, drift: false },
  { rule: "an ignored field", change: { free: 2 }, drift: false },
  { rule: "a changed value", change: { list: [{ name: "a", v: 2 }, { name: "b" }] }, drift: true },
  { rule: "reordered items", change: { list: wanted.list.toReversed() }, drift: true },
  { rule: "a key added to an atomic map", change: { selector: { a: 1, b: 1 } }, drift: true },
  { rule: "an item added to an atomic list", change: { rules: [...settled.rules, {}] }, drift: true },
  { rule: "a false that the server left out, set to true", change: { off: true }, drift: true },
])("$rule is drift: $drift", ({ change, drift }) => {
  const [before, after] = [settled, { ...settled, ...change }].map((live) =>
    JSON.stringify(project(wanted, live, fields)),
  );
  expect(before !== after).toBe(drift);
});

test("an ignored value is sent as the spoke has it if we own it, and otherwise not at all", () => {
  const [ours, theirs] = [leaves("mine", "rules"), leaves("taken")];
  const manifest = {
    mine: new Ignored(1),
    taken: new Ignored(1),
    rules: [{ a: new Ignored(1), b: 2 }, { a: new Ignored(3) }],
  };
  const live = { mine: 5, taken: 6, rules: [{ a: 7, b: 1 }] };
  expect(fillIgnored(manifest, live, ours, union(ours, theirs))).toEqual({
    mine: 5,
    rules: [{ a: 7, b: 2 }, { a: 3 }],
  });
});
