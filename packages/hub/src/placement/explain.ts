import {
  keyOf,
  type AddOnPlacementScore,
  type ManagedCluster,
  type ManagedClusterSet,
  type ManagedClusterSetBinding,
  type Placement,
  type PlacementDecision,
} from "@spokewise/api";
import { hasExternalScheduler, readDecisions } from "./decision-groups.js";
import { labelledPlacement } from "./decision-reader.js";
import { loadBesides } from "./load.js";
import type { Rules } from "./rules.js";
import { scopeOf } from "./scope.js";
import { select, type Ranked, type Selection } from "./selection.js";
import { judge, type Rejection } from "./verdict.js";

/** The hub's objects, from every namespace. */
export interface PlacementSnapshot {
  clusters: readonly ManagedCluster[];
  sets: readonly ManagedClusterSet[];
  bindings: readonly ManagedClusterSetBinding[];
  scores: readonly AddOnPlacementScore[];
  decisions: readonly PlacementDecision[];
  now: number;
}

export interface Explanation {
  /** What the scheduler decides from the snapshot. The stored decisions may be a moment behind. */
  selected: boolean;
  reason: Rejection["reason"] | "Selected" | "Outranked" | "Spread" | "NotFound" | "Misconfigured" | "External";
  message: string;
  /** Its group in the stored decisions. */
  group?: { index: number; name: string };
  /** Its place, from 1, among the clusters that qualify, if the placement ranks them. */
  ranking?: { rank: number; of: number; total: number; scores: { name: string; weight: number; score: number }[] };
}

function outcome({ spec, prioritizers }: Rules, { ranked, chosen }: Selection, cluster: Ranked): Explanation {
  const { numberOfClusters = Infinity } = spec;
  const rank = ranked.indexOf(cluster) + 1;
  const scores = prioritizers.map(({ name, weight }, at) => ({ name, weight, score: cluster.scores[at] ?? 0 }));
  const details = scores.length > 0 && { ranking: { rank, of: ranked.length, total: cluster.total, scores } };
  const place = `It ranks ${rank} of ${ranked.length}`;
  if (chosen.includes(cluster)) {
    const spreadIn = rank > numberOfClusters ? ", and spreadPolicy prefers it to better ones" : "";
    const message = numberOfClusters < ranked.length ? `${place}${spreadIn}.` : "It passes the predicates and taints.";
    return { selected: true, reason: "Selected", message, ...details };
  }
  if (rank <= numberOfClusters) {
    const missing = spec.spreadPolicy?.spreadConstraints?.find((_, at) => cluster.domains[at] === undefined);
    const why = missing ? `it has no "${missing.topologyKey}"` : "its domain has its share already";
    return { selected: false, reason: "Spread", message: `spreadPolicy passes it over: ${why}.`, ...details };
  }
  const avoided = cluster.avoidedBy ? `, put back by its taint "${cluster.avoidedBy}"` : "";
  const message = `${place}${avoided}, and numberOfClusters is ${numberOfClusters}.`;
  return { selected: false, reason: "Outranked", message, ...details };
}

/** Why a placement does or does not select a cluster, by the scheduler's own steps. `rules` come from `compileRules`. */
export function explainPlacement(
  placement: Placement,
  rules: Rules,
  clusterName: string,
  { clusters, sets, bindings, scores, decisions, now }: PlacementSnapshot,
): Explanation {
  const { metadata } = placement;
  const pages = decisions.filter((page) => labelledPlacement(page).includes(keyOf(metadata)));
  const { groupOf } = readDecisions(metadata, placement, pages);
  const stored = groupOf.get(clusterName);
  const group = stored && { group: { index: stored.index, name: stored.name } };
  const asStored = { selected: stored !== undefined, ...group };
  if (hasExternalScheduler(placement)) {
    return { ...asStored, reason: "External", message: "An external scheduler writes this placement's decisions." };
  }

  const bound = bindings.filter((each) => each.metadata.namespace === metadata.namespace);
  const scope = scopeOf(
    placement.spec,
    bound.map((binding) => binding.metadata.name),
    (name) => sets.find((set) => set.metadata.name === name),
  );
  const problems = [...rules.problems, ...scope.problems].join(" ");
  if (problems)
    return { ...asStored, reason: "Misconfigured", message: `The decisions stay as they were. ${problems}` };

  const scoreOf = new Map(scores.map((score) => [keyOf(score.metadata), score]));
  const verdicts = new Map(
    clusters.map((cluster) => {
      const namespace = cluster.metadata.name;
      return [namespace, judge(rules, scope, cluster, (name) => scoreOf.get(keyOf({ namespace, name })), now)];
    }),
  );
  const verdict = verdicts.get(clusterName);
  if (!verdict) return { selected: false, reason: "NotFound", message: `There is no cluster "${clusterName}".` };
  if (verdict.rejection) return { selected: false, ...verdict.rejection, ...group };

  const candidates = [...verdicts.values()].flatMap(({ candidate }) => candidate ?? []);
  const standing = { selected: new Set(groupOf.keys()), load: () => loadBesides(placement, decisions) };
  const selection = select(rules, candidates, standing);
  const ranked = selection.ranked.find(({ name }) => name === clusterName);
  if (ranked) return { ...outcome(rules, selection, ranked), ...group };
  const message = `Its taint "${verdict.candidate.closedBy}" keeps away placements that do not have it yet.`;
  return { selected: false, reason: "Tainted", message };
}
