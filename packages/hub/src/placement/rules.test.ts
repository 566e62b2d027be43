import { expect, test } from "@jest/globals";
import type { PlacementSpec } from "@spokewise/api";
import { cel, EVERY_CLUSTER, grouped, labelled, placement } from "../../test/placement-objects.js";
import { compileRules } from "./rules.js";
import { scopeOf } from "./scope.js";

const requiring = (operator: string, values?: string[], selector = "labelSelector") => ({
  predicates: [{ requiredClusterSelector: { [selector]: { matchExpressions: [{ key: "a", operator, values }] } } }],
});
const scoring = (scoreCoordinate: object, weight = 1) => ({
  prioritizerPolicy: {
    configurations: [{ scoreCoordinate: { type: "BuiltIn" as const, ...scoreCoordinate }, weight }],
  },
});

test.each<[PlacementSpec, string]>([
  [requiring("in", ["x"]), 'labelSelector.matchExpressions[0].operator is "in".'],
  [requiring("In"), "operator In needs at least one value"],
  [requiring("Exists", ["x"], "claimSelector"), "claimSelector.matchExpressions[0]: operator Exists takes no values"],
  [labelled({ "a b": "x" }), '"a b" cannot be a label\'s key'],
  [labelled({ a: "x y" }), '"x y" cannot be a label\'s value'],
  [grouped(1, "a b"), "decisionGroups[0].groupClusterSelector.labelSelector"],
  [grouped(-1), "clustersPerDecisionGroup is negative"],
  [{ numberOfClusters: -1 }, "numberOfClusters is negative"],
  [{ tolerations: [{ operator: "Equal" }] }, "tolerations[0] has no key"],
  [{ tolerations: [{ operator: "Exists", value: "x" }] }, "operator Exists takes no value"],
  [{ tolerations: [{ key: "a", operator: "Exist" }] }, 'Did you mean "Exists"?'],
  [{ prioritizerPolicy: { mode: "Exactly" } }, 'mode is "Exactly"'],
  [scoring({ builtIn: "Stedy" }), 'Did you mean "Steady"?'],
  [scoring({ builtIn: "Spread" }), "spreadPolicy applies without it"],
  [scoring({ type: "AddOn" }), "needs addOn"],
  [scoring({ addOn: { resourceName: "a", scoreName: "b" } }), "needs type: AddOn"],
  [cel("true", "managedCluster.metadata.("), "celExpressions[1]: The expression"],
  [cel("cluster.metadata.name == 'a'"), 'there is no variable "cluster"'],
  [cel("managedCluster.metdata.name == 'a'"), 'Did you mean "metadata"?'],
  [cel("managedCluster.metadata.lables['a'] == 'a'"), 'Did you mean "labels"?'],
])("%j is refused: %s", async (spec, problem) => {
  expect((await compileRules(placement(spec))).problems).toEqual([expect.stringContaining(problem)]);
});

test.each<PlacementSpec>([
  {},
  labelled({ "example.com/tier": "" }),
  requiring("In", ["https://console.example.com"], "claimSelector"),
  { ...grouped(0), prioritizerPolicy: { mode: "" } },
  { tolerations: [{ operator: "Exists" }, { key: "a" }] },
  scoring({ builtIn: "Spread" }, 0),
  cel("managedCluster.metadata.name != 'managedCluster.other' && managedCluster.status.size() > 0"),
])("%j is accepted", async (spec) => {
  expect((await compileRules(placement(spec))).problems).toEqual([]);
});

test("a name that cannot be a label's value is refused", async () => {
  expect((await compileRules(placement({}, "a".repeat(64)))).problems).toEqual([expect.stringContaining("63")]);
});

test("a broken or missing built-in set is a problem, and a deleted set of the user's is just gone", () => {
  const labelSelector = { matchExpressions: [{ key: "a", operator: "Is" }] };
  const broken = {
    ...EVERY_CLUSTER,
    spec: { clusterSelector: { selectorType: "LabelSelector" as const, labelSelector } },
  };
  expect(scopeOf({}, ["all"], () => broken).problems).toEqual([expect.stringContaining('ManagedClusterSet "all"')]);
  expect(scopeOf({}, ["global"], () => undefined).problems).toHaveLength(1);
  expect(scopeOf({}, ["mine"], () => undefined)).toEqual({ sets: [], anyBound: false, problems: [] });
});
