import {
  CLUSTER_AVAILABLE,
  CLUSTER_CLOCK_SYNCED,
  CLUSTER_SILENT_REASON,
  DEFAULT_LEASE_SECONDS,
  MISSED_RENEWALS,
  SKIP_CLOCK_CHECK_ANNOTATION,
  type Lease,
  type ManagedCluster,
} from "@spokewise/api";
import type { ConditionUpdate } from "@spokewise/kube";

/** What the hub has seen of a cluster's lease. Times are by the hub's clock. */
export interface Sighting {
  renewTime?: string;
  periodMs: number;
  /** When the silence that counts against the cluster began. */
  since: number;
  /** How far the spoke's clock was ahead at the last renewal that the hub saw happen. */
  skewMs?: number;
}

/** A lease that is new to this hub, or whose period has changed, starts with its whole grace. */
export function observe(
  before: Sighting | undefined,
  cluster: ManagedCluster,
  lease: Lease | undefined,
  now: number,
): Sighting {
  const periodMs = Math.max(cluster.spec?.leaseDurationSeconds || DEFAULT_LEASE_SECONDS, 1) * 1000;
  const renewTime = lease?.spec?.renewTime;
  if (!before) return { renewTime, periodMs, since: now };
  if (renewTime && renewTime !== before.renewTime)
    return { renewTime, periodMs, since: now, skewMs: before.renewTime ? Date.parse(renewTime) - now : undefined };
  return periodMs === before.periodMs ? before : { ...before, periodMs, since: now };
}

const graceOf = ({ periodMs }: Sighting): number => MISSED_RENEWALS * periodMs;

/** How much longer a cluster may stay silent. Time before `hubRecoveredAt` does not count, as it could not renew. */
export const graceLeftMs = (sighting: Sighting, hubRecoveredAt: number, now: number): number =>
  Math.max(sighting.since, hubRecoveredAt) + graceOf(sighting) - now;

export const silent = ({ since }: Sighting): ConditionUpdate => ({
  type: CLUSTER_AVAILABLE,
  status: "Unknown",
  reason: CLUSTER_SILENT_REASON,
  message: `No heartbeat since ${new Date(since).toISOString()}. Check that the agent runs and can reach the hub.`,
  observedGeneration: undefined,
});

export function planClockSync(cluster: ManagedCluster, sighting: Sighting): ConditionUpdate | undefined {
  if (sighting.skewMs === undefined) return undefined;
  const skipped = cluster.metadata.annotations?.[SKIP_CLOCK_CHECK_ANNOTATION] === "true";
  const condition = { type: CLUSTER_CLOCK_SYNCED, observedGeneration: undefined };
  if (skipped || Math.abs(sighting.skewMs) < graceOf(sighting)) {
    const message = "The cluster's clock agrees with the hub's.";
    return { ...condition, status: "True", reason: "ManagedClusterClockSynced", message };
  }
  const side = sighting.skewMs > 0 ? "ahead of" : "behind";
  const message = `The cluster's clock is over ${graceOf(sighting) / 1000} s ${side} the hub's. Check time synchronisation on both.`;
  return { ...condition, status: "False", reason: "ManagedClusterClockOutOfSync", message };
}
