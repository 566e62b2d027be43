import {
  describe,
  REVISION_ANNOTATION,
  WORK_APPLIED,
  WORK_FEEDBACK_SYNCED,
  type Manifest,
  type ManifestStatus,
  type ManifestWork,
} from "@spokewise/api";
import { findCondition } from "@spokewise/kube";
import type { Health } from "../agent-addon.js";
import { identityOf } from "../manifests/identity.js";
import { feedbackOf, manifestsOf, reportOn } from "../works/reports.js";
import { isProbed, PROBE_PREFIX, type ProbeName } from "./probes.js";

export interface WorkloadHealth {
  /** Such as `Deployment "agents/collector"`. */
  subject: string;
  /**
   * How far the delivered revision is. `silent` means that the cluster has reported no status at all,
   * and `stale` that what it reported is about an earlier revision.
   */
  rollout: "silent" | "stale" | "rolling" | "failed" | "complete";
  /** Whether enough pods are ready, of whichever revision. */
  serving: boolean;
  /** The counts, for a message. */
  detail: string;
  /** When a rollout that makes no more progress will count as failed. */
  failsAt?: number;
}

/** Only Deployments have a deadline of their own. Other workloads get the one that Deployments have by default. */
const PROGRESS_DEADLINE_MS = 600_000;

interface UpdateStrategy {
  type?: string;
  rollingUpdate?: { partition?: number };
}

/** How many pods the workload's own controller is going to replace. */
function toUpdate({ spec }: Manifest, wanted: number): number {
  const { updateStrategy, paused } = (spec ?? {}) as { updateStrategy?: UpdateStrategy | null; paused?: boolean };
  if (paused || updateStrategy?.type === "OnDelete") return 0;
  return wanted - (updateStrategy?.rollingUpdate?.partition ?? 0);
}

/** Agents move these times when the manifest is applied anew, and when its feedback changes. */
function lastProgress(report: ManifestStatus | undefined): number {
  const times = [WORK_APPLIED, WORK_FEEDBACK_SYNCED].map((type) => findCondition(report, type)?.lastTransitionTime);
  return Math.max(...times.map((time) => Date.parse(time ?? "") || 0)) || Infinity;
}

export function judgeWorkload(manifest: Manifest, report: ManifestStatus | undefined, now: number): WorkloadHealth {
  const feedback = feedbackOf(report);
  const value = (name: ProbeName): unknown => feedback[PROBE_PREFIX + name];
  // Kubernetes leaves a count of zero out of a status.
  const count = (name: ProbeName): number => Number(value(name) ?? 0);
  const subject = describe(manifest);
  if (value("ObservedGeneration") === undefined) return { subject, rollout: "silent", serving: false, detail: "" };

  const [wanted, ready, updated] = [count("Wanted"), count("Ready"), count("Updated")];
  const serving = ready >= (manifest.kind === "DaemonSet" ? wanted : Math.min(wanted, 1));
  const state = { subject, serving, detail: `${ready} of ${wanted} pods ready, ${updated} updated` };

  const revision = manifest.metadata.annotations?.[REVISION_ANNOTATION];
  const outdated = revision !== undefined && value("Revision") !== revision;
  if (outdated || count("ObservedGeneration") < count("Generation")) return { ...state, rollout: "stale" };

  if (value("Progress") === "ProgressDeadlineExceeded") return { ...state, rollout: "failed" };
  // Old pods count as ready too, so the count means something only once they are gone.
  const replaced = updated >= toUpdate(manifest, wanted) && count("Total") <= wanted;
  if (replaced && ready >= wanted) return { ...state, rollout: "complete" };
  if (manifest.kind === "Deployment") return { ...state, rollout: "rolling" };
  const failsAt = lastProgress(report) + PROGRESS_DEADLINE_MS;
  return failsAt <= now ? { ...state, rollout: "failed" } : { ...state, rollout: "rolling", failsAt };
}

/** The health of each workload in an addon's deploy works. It needs nothing but the works, so any process can ask. */
export function judgeWorkloads(health: Health, works: readonly ManifestWork[], now: number): WorkloadHealth[] {
  const judged = new Map<string, WorkloadHealth>();
  for (const work of works) {
    for (const manifest of manifestsOf(work).filter((each) => isProbed(health, each))) {
      const key = `${work.metadata.namespace}/${identityOf(manifest)}`;
      const workload = judgeWorkload(manifest, reportOn(work, manifest), now);
      // A workload on its way from one work to another is in both.
      if (!judged.has(key) || workload.rollout !== "silent") judged.set(key, workload);
    }
  }
  return [...judged.values()];
}
