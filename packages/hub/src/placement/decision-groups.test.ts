import { expect, test } from "@jest/globals";
import {
  DECISION_GROUP_INDEX_LABEL,
  DECISION_GROUP_NAME_LABEL,
  SCHEDULING_DISABLED_ANNOTATION,
  type Placement,
  type PlacementDecision,
} from "@spokewise/api";
import { readDecisions } from "./decision-groups.js";

const ref = { namespace: "apps", name: "web" };

const page = (name: string, index: number, group: string, clusters?: string[]): PlacementDecision => ({
  apiVersion: "",
  kind: "PlacementDecision",
  metadata: { name, labels: { [DECISION_GROUP_INDEX_LABEL]: `${index}`, [DECISION_GROUP_NAME_LABEL]: group } },
  status: clusters && { decisions: clusters.map((clusterName) => ({ clusterName, reason: "" })) },
});

const placement = (metadata = {}, condition = {}): Placement => ({
  apiVersion: "",
  kind: "Placement",
  metadata: { ...ref, generation: 2, ...metadata },
  spec: {},
  status: {
    numberOfSelectedClusters: 3,
    decisionGroups: [
      { decisionGroupIndex: 0, decisionGroupName: "canary", decisions: ["p3"], clusterCount: 1 },
      { decisionGroupIndex: 1, decisions: ["p1", "p2"], clusterCount: 2 },
    ],
    conditions: [
      {
        type: "PlacementMisconfigured",
        status: "False",
        reason: "",
        message: "",
        lastTransitionTime: "",
        observedGeneration: 2,
        ...condition,
      },
    ],
  },
});

const [p1, p2, p3] = [page("p1", 1, "", ["c"]), page("p2", 1, "", ["b"]), page("p3", 0, "canary", ["a"])];
const lingering = { ...page("p4", 1, "", []), metadata: { name: "p4", deletionTimestamp: "now" } };
const external = placement({ generation: 9, annotations: { [SCHEDULING_DISABLED_ANNOTATION]: "true" } });

test("pages are joined into groups, in order", () => {
  const { groups, groupOf, doubt } = readDecisions(ref, placement(), [p1, p2, p3]);
  expect(doubt).toBeUndefined();
  expect(groups).toEqual([
    { index: 0, name: "canary", clusters: ["a"] },
    { index: 1, name: "", clusters: ["b", "c"] },
  ]);
  expect(groupOf.get("c")).toBe(groups[1]);
});

test.each([
  { rule: "a placement that is gone", of: undefined, want: "Missing" },
  { rule: "one that is being deleted", of: placement({ deletionTimestamp: "now" }), want: "Missing" },
  { rule: "one that was never scheduled", of: { ...placement(), status: undefined }, want: "Pending" },
  { rule: "one whose spec has changed", of: placement({ generation: 3 }), want: "Pending" },
  { rule: "one with a typo", of: placement({}, { status: "True" }), want: "Misconfigured" },
  { rule: "one that OCM schedules", of: placement({}, { observedGeneration: undefined }), want: undefined },
  { rule: "a lost page", of: placement(), pages: [p1, p3], want: "Incomplete" },
  { rule: "a page not yet filled", of: placement(), pages: [p1, page("p2", 1, ""), p3], want: "Incomplete" },
  { rule: "a surplus page", of: placement(), pages: [p1, p2, p3, page("p4", 1, "", [])], want: "Incomplete" },
  { rule: "one that a finalizer holds", of: placement(), pages: [p1, p2, p3, lingering], want: undefined },
  { rule: "a renumbered page", of: placement(), pages: [p1, page("p2", 2, "", ["b"]), p3], want: "Incomplete" },
  { rule: "a cluster in two groups", of: placement(), pages: [p1, page("p2", 1, "", ["a"]), p3], want: "Incomplete" },
  { rule: "an external scheduler's pages", of: external, pages: [p1], want: undefined },
  { rule: "an external scheduler that wrote nothing", of: external, pages: [], want: "Pending" },
])("doubt about $rule: $want", ({ of, pages = [p1, p2, p3], want }) => {
  expect(readDecisions(ref, of, pages).doubt?.reason).toBe(want);
});
