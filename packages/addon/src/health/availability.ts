import { ADDON_AVAILABLE, ADDON_DEGRADED, WORK_AVAILABLE, type Condition, type ManifestWork } from "@spokewise/api";
import { findCondition, type ConditionUpdate } from "@spokewise/kube";
import type { Health, HealthCheck, HealthVerdict, ProbeResult } from "../agent-addon.js";
import { selects } from "../manifests/identity.js";
import { applyFailures, feedbackOf, isAnswered, reportsOf } from "../works/reports.js";
import { PROBE_PREFIX } from "./probes.js";
import type { WorkloadHealth } from "./workloads.js";

export interface HealthFacts {
  health: Exclude<Health, "None" | "Lease">;
  works: readonly ManifestWork[];
  workloads: readonly WorkloadHealth[];
  /** The addon is known to render nothing, so having no works is as it should be. */
  empty: boolean;
  previous?: Condition;
  /** Runs the author's check. */
  check(health: HealthCheck, results: ProbeResult[]): HealthVerdict;
}

export const ROLLOUT_FAILED = "WorkloadRolloutFailed";

const available = (status: Condition["status"], reason: string, message: string): ConditionUpdate => ({
  type: ADDON_AVAILABLE,
  status,
  reason,
  message,
});

function resultsFor({ probes }: HealthCheck, works: readonly ManifestWork[]): ProbeResult[] {
  return works
    .flatMap(reportsOf)
    .filter(({ resourceMeta }) => probes.some(({ resourceIdentifier }) => selects(resourceIdentifier, resourceMeta)))
    .map((report) => {
      const { group = "", resource = "", namespace = "", name = "" } = report.resourceMeta;
      const values = Object.entries(feedbackOf(report)).filter(([key]) => !key.startsWith(PROBE_PREFIX));
      return { group, resource, namespace, name, values: Object.fromEntries(values) };
    });
}

function missingObjects(works: readonly ManifestWork[]): string[] {
  return works
    .filter((work) => findCondition(work, WORK_AVAILABLE)?.status === "False")
    .flatMap((work) => {
      const names = reportsOf(work)
        .filter((report) => findCondition(report, WORK_AVAILABLE)?.status === "False")
        .map(({ resourceMeta: { kind, name } }) => `${kind} "${name}"`);
      return names.length > 0 ? names : [`objects of ManifestWork "${work.metadata.name}"`];
    });
}

/** What the reports say, however old they are. */
function verdictOf(facts: HealthFacts): ConditionUpdate {
  const { health, works, workloads } = facts;
  const missing = missingObjects(works);
  if (missing.length > 0) return available("False", "WorkNotApplied", `The cluster lacks ${missing.join(", ")}.`);
  if (health === "Work" && works.some((work) => applyFailures(work).length > 0)) {
    return available("False", "WorkNotApplied", "Some objects could not be applied; see ManifestApplied.");
  }

  const down = typeof health === "object" ? [] : workloads.filter((each) => each.rollout !== "silent" && !each.serving);
  if (down.length > 0) {
    return available("False", "ProbeUnavailable", down.map((each) => `${each.subject} has ${each.detail}.`).join(" "));
  }
  const unreported = works.find((work) => findCondition(work, WORK_AVAILABLE)?.status !== "True");
  if (unreported) {
    return available("Unknown", "WorkNotApplied", `The cluster has yet to report on "${unreported.metadata.name}".`);
  }
  if (health === "Work") return available("True", "WorkApplied", "Every object is applied.");

  if (typeof health === "object") {
    const results = resultsFor(health, works);
    if (health.probes.length > 0 && results.every(({ values }) => Object.keys(values).length === 0)) {
      return available("Unknown", "NoProbeResult", "The cluster has reported no value for any probe.");
    }
    const { healthy, message } = facts.check(health, results);
    return healthy
      ? available("True", "ProbeAvailable", message ?? "The addon's health check passes.")
      : available("False", "ProbeUnavailable", message ?? "The addon's health check fails.");
  }

  const subjects = (...states: string[]): string =>
    workloads.flatMap(({ rollout, subject }) => (states.includes(rollout) ? [subject] : [])).join(", ");
  const [silent, unfinished] = [subjects("silent"), subjects("rolling", "failed")];
  if (silent) return available("Unknown", "NoProbeResult", `The cluster has reported no status for ${silent}.`);
  const message = unfinished
    ? `The addon is serving, but ${unfinished} is not fully rolled out.`
    : "The addon is healthy.";
  return available("True", "ProbeAvailable", message);
}

/**
 * The `Available` condition, or undefined to leave it as it is. Reports about an earlier revision can take it away but
 * never grant it. Nor does waiting for new ones take it away, or every upgrade would drop the cluster from placements.
 */
export function planAvailability(facts: HealthFacts): ConditionUpdate | undefined {
  const { works, workloads, empty, previous } = facts;
  if (works.length === 0) {
    return empty
      ? available("True", "WorkApplied", "The addon has nothing to deliver to this cluster.")
      : available("Unknown", "WorkNotFound", "Nothing has been delivered yet.");
  }
  const verdict = verdictOf(facts);
  const current = works.every(isAnswered) && !workloads.some(({ rollout }) => rollout === "stale");
  if (current || verdict.status === "False") return verdict;
  if (previous?.status === "True") return undefined;
  if (verdict.status === "Unknown") return verdict;
  return available("Unknown", "NoProbeResult", "The cluster has yet to report on the current revision.");
}

export function planDegraded(workloads: readonly WorkloadHealth[]): ConditionUpdate | undefined {
  const failed = workloads.filter(({ rollout }) => rollout === "failed");
  if (failed.length === 0) return undefined;
  const message = failed.map((each) => `${each.subject} did not roll out in time (${each.detail}).`).join(" ");
  return {
    type: ADDON_DEGRADED,
    status: "True",
    reason: ROLLOUT_FAILED,
    message: `${message} See its pods on the cluster.`,
  };
}
