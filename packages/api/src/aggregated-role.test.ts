import { expect, test } from "@jest/globals";
import { wholesFirst } from "./aggregated-role.js";

const role = (name, partOf, aggregates = true) => ({
  kind: "ClusterRole",
  metadata: { name, labels: partOf ? { [partOf]: "part" } : undefined },
  ...(aggregates && { aggregationRule: { clusterRoleSelectors: [{ matchLabels: { [name]: "part" } }] } }),
});

test.each([
  ["nothing", [], ""],
  ["plain roles", [role("a", "", false), role("b", "", false)], "a,b"],
  ["a role and its part", [role("part", "whole", false), role("whole"), role("other")], "whole,other part"],
  [
    "nested roles",
    [role("part", "view", false), role("view", "edit"), role("edit", "admin"), role("admin")],
    "admin edit view part",
  ],
  ["a role that selects itself", [role("a", "a"), role("b", "a")], "a b"],
  ["roles that select each other", [role("a", "b"), role("b", "a"), role("c")], "c a,b"],
  ["another kind with such a field", [{ ...role("a"), kind: "Widget" }, role("b")], "b a"],
])("the order of deletion for %s", (_, objects, wanted) => {
  const groups = wholesFirst(objects, (object) => object);
  expect(groups.map((group) => group.map(({ metadata }) => metadata.name).join()).join(" ")).toBe(wanted);
});
