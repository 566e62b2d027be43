import { PLACEMENT_MISCONFIGURED, PLACEMENT_SATISFIED, type Placement } from "@spokewise/api";
import type { ConditionUpdate } from "@spokewise/kube";
import type { Scope } from "./scope.js";
import type { Selection } from "./selection.js";

// The reason is spelled as OCM spells it.
export const WELL_CONFIGURED: ConditionUpdate = {
  type: PLACEMENT_MISCONFIGURED,
  status: "False",
  reason: "Succeedconfigured",
  message: "The placement is valid.",
};

export const unsatisfied = (reason: string, message: string): ConditionUpdate => ({
  type: PLACEMENT_SATISFIED,
  status: "False",
  reason,
  message,
});

export const misconfigured = (problems: readonly string[]): ConditionUpdate[] => [
  { type: PLACEMENT_MISCONFIGURED, status: "True", reason: "Misconfigured", message: problems.join(" ") },
  unsatisfied("Misconfigured", "The decisions stay as they were until the placement is corrected."),
];

export function satisfaction(
  { metadata, spec }: Placement,
  { sets, anyBound }: Scope,
  hasMembers: boolean,
  { chosen, ranked }: Selection,
): ConditionUpdate {
  const { numberOfClusters, clusterSets = [] } = spec;
  const bind = `Create a ManagedClusterSetBinding in namespace "${metadata.namespace}".`;
  if (!anyBound) return unsatisfied("NoManagedClusterSetBindings", `No cluster set is bound. ${bind}`);
  if (sets.length === 0) {
    return unsatisfied("NoIntersection", `None of the cluster sets ${clusterSets.join(", ")} is bound. ${bind}`);
  }
  if (!hasMembers) {
    const names = sets.map((set) => set.metadata.name).join(", ");
    return unsatisfied("AllManagedClusterSetsEmpty", `No cluster is in the sets ${names}.`);
  }

  const bySpread = chosen.length < Math.min(ranked.length, numberOfClusters ?? Infinity);
  const cause = bySpread ? "spreadPolicy allows no more" : "no other passes the predicates and taints";
  if (chosen.length === 0) {
    const why = bySpread ? "none has every key of spreadPolicy" : "none passes the predicates and taints";
    const message = `No cluster is selected: ${numberOfClusters === 0 ? "numberOfClusters is 0" : why}.`;
    return unsatisfied("NoManagedClusterMatched", message);
  }
  if (bySpread || chosen.length < (numberOfClusters ?? 0)) {
    const message = `${chosen.length} of ${numberOfClusters ?? ranked.length} clusters are selected: ${cause}.`;
    return unsatisfied("NotAllDecisionsScheduled", message);
  }
  const message = "All the clusters that are asked for are selected.";
  return { type: PLACEMENT_SATISFIED, status: "True", reason: "AllDecisionsScheduled", message };
}
