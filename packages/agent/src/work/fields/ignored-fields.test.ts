import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { IGNORE_FIELD_INVALID, markIgnored } from "./ignored-fields.js";
import { Ignored } from "./projection.js";

const manifest = {
  kind: "Thing",
  metadata: { name: "a", annotations: { "a.b/c": "1" } },
  spec: {
    replicas: 1,
    list: [
      { name: "x", image: "1", on: true },
      { name: "y", image: "2", port: 8 },
    ],
  },
};

const marked = (value, path = "") =>
  value instanceof Ignored
    ? [path]
    : Object.entries(typeof value === "object" ? value : {}).flatMap(([key, inner]) => marked(inner, `${path}/${key}`));
const select = (rule) => marked(markIgnored(manifest, [rule]));

test.each([
  [".spec.replicas", ["/spec/replicas"]],
  ['.metadata.annotations["a.b/c"]', ["/metadata/annotations/a.b/c"]],
  ['.metadata.annotations."a.b/c"?', ["/metadata/annotations/a.b/c"]],
  [".spec.list[].image", ["/spec/list/0/image", "/spec/list/1/image"]],
  [".spec.list[-1].image", ["/spec/list/1/image"]],
  ['.spec.list[]? | select(.name == "y")', ["/spec/list/1"]],
  ['.spec.list[] | select(.name != "y") | .image', ["/spec/list/0/image"]],
  ['(.spec.list[] | select(.name == "x" or .port > 7)).image', ["/spec/list/0/image", "/spec/list/1/image"]],
  ['.spec.list[] | select(.on) | select(.name == "x").image', ["/spec/list/0/image"]],
  [".spec.list[] | select(.port == null) | .name, .on", ["/spec/list/0/name", "/spec/list/0/on"]],
  [".spec.absent.deeper", []],
])("jq %s", (path, want) => expect(select({ jqPathExpressions: [path] })).toEqual(want));

test("pointers and JSONPaths select fields and items, and a missing place is fine", () => {
  const jsonPointers = ["/metadata/annotations/a.b~1c", "/spec/list/1", "/spec/absent/0"];
  expect(select({ jsonPointers, jsonPaths: ['.spec.list[?(@.name=="x")].image', ".spec.list[1].port"] })).toEqual([
    "/metadata/annotations/a.b/c",
    "/spec/list/0/image",
    "/spec/list/1",
  ]);
});

test.each([
  [{ jqPathExpressions: ['.spec.list[] | select(.name | test("x"))'] }, /not supported at "\| test/],
  [{ jqPathExpressions: [".spec | select(.replicas == 1)"] }, /not supported/],
  [{ jqPathExpressions: ["."] }, /not supported/],
  [{ jsonPointers: ["spec/replicas"] }, /not a JSON Pointer/],
  [{ jsonPaths: [".spec["] }, /not a valid JSONPath/],
  [{ jsonPaths: [".metadata"] }, /cannot be ignored/],
])("%j is refused", (rule, message) => expect(() => select(rule)).toThrow(message));

test("any jq text selects something or gives our error", () => {
  const pieces = '. spec list [ ] ( ) | , select " == 1 ? and null \\'.split(" ");
  const paths = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((parts) => parts.join(""));
  const isHandled = (path) => {
    try {
      return Array.isArray(select({ jqPathExpressions: [path] }));
    } catch (error) {
      return error.code === IGNORE_FIELD_INVALID && /not supported|not a valid JSONPath/.test(error.message);
    }
  };
  fc.assert(fc.property(paths, isHandled), { seed: 3, numRuns: 2000 });
});
