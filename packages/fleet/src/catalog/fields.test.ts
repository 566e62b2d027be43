import { expect, test } from "@jest/globals";
import { fieldsOf } from "./fields.js";

test.each([
  { given: { type: "integer", minimum: 1, default: 0 }, want: { type: "integer", minimum: 1, default: 0 } },
  {
    given: { type: "string", enum: ["a", "b"], title: "Mode" },
    want: { type: "string", choices: ["a", "b"], description: "Mode" },
  },
  { given: { anyOf: [{ const: 1 }, { const: "all" }] }, want: { type: "json", choices: [1, "all"] } },
  { given: { anyOf: [{ const: 1 }, { type: "string" }] }, want: { type: "json" } },
  { given: { type: "array", items: { type: "string" } }, want: { type: "json" } },
  { given: { type: "object", additionalProperties: { type: "string" } }, want: { type: "json" } },
  { given: { $ref: "#" }, want: { type: "json" } },
  { given: true, want: { type: "json" } },
])("$given is the field $want", ({ given, want }) => {
  expect(fieldsOf({ properties: { it: given } })).toEqual([{ path: ["it"], required: false, ...want }]);
});

test("a nested value is required only if all above it are, and no default supplies it", () => {
  const image = { required: ["name", "tag"], properties: { name: {}, tag: {} }, default: { tag: "1" } };
  const fields = fieldsOf({ required: ["image"], properties: { image, sidecar: image } });
  expect(fields.map((field) => [field.path.join("."), field.required, field.default])).toEqual([
    ["image.name", true, undefined],
    ["image.tag", false, "1"],
    ["sidecar.name", false, undefined],
    ["sidecar.tag", false, "1"],
  ]);
});

test.each([undefined, {}, { type: "object" }, { properties: 3 }])("%j has no fields", (schema) => {
  expect(fieldsOf(schema)).toEqual([]);
});
