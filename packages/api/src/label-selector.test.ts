import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { formatSelector, hasLabel, matchesSelector } from "./label-selector.js";

const where = (key, operator, values?) => ({ matchExpressions: [{ key, operator, values }] });

test.each([
  { rule: "an empty selector matches", selector: {}, want: true },
  { rule: "every label must match", selector: { matchLabels: { env: "prod", zone: "b" } }, want: false },
  { rule: "an empty value is a value", selector: { matchLabels: { edge: "" } }, want: true },
  { rule: "an absent label is not an empty one", selector: { matchLabels: { zone: "" } }, want: false },
  { rule: "In takes any of its values", selector: where("env", "In", ["dev", "prod"]), want: true },
  { rule: "NotIn matches an absent label", selector: where("zone", "NotIn", ["a"]), want: true },
  { rule: "Exists ignores the value", selector: hasLabel("edge"), want: true },
  { rule: "inherited names are not labels", selector: hasLabel("constructor"), want: false },
  { rule: "an unknown operator matches nothing", selector: where("env", "Equals", ["prod"]), want: false },
])("$rule", ({ selector, want }) => {
  expect(matchesSelector(selector, { env: "prod", edge: "" })).toBe(want);
});

test.each([
  { selector: {}, want: "" },
  { selector: { matchLabels: { a: "1" }, ...hasLabel("b") }, want: "a in (1),b" },
  { selector: where("a", "NotIn", ["1", "2"]), want: "a notin (1,2)" },
  { selector: where("a", "DoesNotExist"), want: "!a" },
])("formats as '$want'", ({ selector, want }) => {
  expect(formatSelector(selector)).toBe(want);
});

const word = fc.constantFrom("a", "b", "", "toString");

test("an operator and its opposite divide all label sets between them", () => {
  const opposites = fc.constantFrom(["In", "NotIn"], ["Exists", "DoesNotExist"]);
  const property = fc.property(
    fc.dictionary(word, word),
    word,
    fc.array(word),
    opposites,
    (labels, key, values, pair) => {
      expect(pair.filter((operator) => matchesSelector(where(key, operator, values), labels))).toHaveLength(1);
    },
  );
  fc.assert(property, { seed: 1 });
});
