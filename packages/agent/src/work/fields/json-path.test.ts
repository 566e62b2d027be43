import { expect, test } from "@jest/globals";
import { queryPath } from "./json-path.js";

const object = {
  metadata: { labels: { "app.kubernetes.io/name": "a", "my-key": "b", 10: "c" } },
  items: [
    { type: "Ready", weight: 1.5, tags: { "a.b": "x" } },
    { type: "v1.2", weight: 3 },
  ],
};

test.each([
  [".metadata.labels.app\\.kubernetes\\.io/name", ["a"]],
  [".metadata.labels['app\\.kubernetes\\.io/name']", ["a"]],
  ["{.metadata.labels.my-key}", ["b"]],
  ["metadata.labels.10", ["c"]],
  ['.items[?(@.type=="v1.2")].weight', [3]],
  [".items[?(@.weight > 1.5)].type", ["v1.2"]],
  [".items[?(@.tags.a\\.b=='x')].type", ["Ready"]],
  [".items[*].weight", [1.5, 3]],
  [".items.[-1].weight", [3]],
  ["$..weight", [1.5, 3]],
  [".items[5].weight", []],
  [".constructor", []],
  [".", [object]],
])("%s", (path, want) => expect(queryPath(path, object).map(({ value }) => value)).toEqual(want));

test.each([".items[", ".items[?(@.type=)]", ".items[?match(@.type, '(a+)+')]", ""])("%j is refused by name", (path) => {
  expect(() => queryPath(path, object)).toThrow(`${JSON.stringify(path)} is not a valid JSONPath`);
});
