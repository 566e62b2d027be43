import {
  parseDuration,
  PLACEMENT_MISCONFIGURED,
  timestamp,
  type Placement,
  type PlacementDecision,
} from "@spokewise/api";
import { findCondition } from "@spokewise/kube";
import type { Rules } from "./rules.js";
import { weightedSum, type Ranked } from "./selection.js";

export interface RecordedScores {
  /** What each decision shows; nothing if the placement ranks nothing. */
  scores: ReadonlyMap<string, number>;
  lastScoreUpdateTime?: string;
  /** When scores that `scoreRateLimit` holds back may be written. */
  dueAt?: number;
}

export function recordScores(
  placement: Placement,
  rules: Rules,
  chosen: readonly Ranked[],
  stored: readonly PlacementDecision[],
  now: number,
): RecordedScores {
  if (rules.prioritizers.length === 0) return { scores: new Map() };
  // A cluster is recorded as selected already, or its score would change by the very write that records it.
  const steady = rules.prioritizers.findIndex(({ name }) => name === "Steady");
  const fresh = new Map(
    chosen.map(({ name, scores, total }) => [name, steady < 0 ? total : weightedSum(rules, scores.with(steady, 100))]),
  );
  const shown = new Map(
    stored.flatMap(({ status }) => status?.decisions ?? []).map(({ clusterName, score }) => [clusterName, score]),
  );
  const held = new Map([...fresh].map(([name, score]) => [name, shown.get(name) ?? score]));
  const { lastScoreUpdateTime } = placement.status ?? {};
  if (!lastScoreUpdateTime) return { scores: fresh, lastScoreUpdateTime: timestamp(now) };
  if ([...fresh].every(([name, score]) => held.get(name) === score)) return { scores: fresh, lastScoreUpdateTime };

  const edited =
    findCondition(placement, PLACEMENT_MISCONFIGURED)?.observedGeneration !== placement.metadata.generation;
  const dueAt = Date.parse(lastScoreUpdateTime) + (parseDuration(rules.spec.scoreRateLimit ?? "1m") ?? 0);
  if (now < dueAt && !edited) return { scores: held, lastScoreUpdateTime, dueAt };
  return { scores: fresh, lastScoreUpdateTime: timestamp(now) };
}
