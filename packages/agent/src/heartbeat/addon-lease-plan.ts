import {
  ADDON_AVAILABLE,
  DEFAULT_ADDON_NAMESPACE,
  DEFAULT_LEASE_SECONDS,
  HOSTING_CLUSTER_ANNOTATION,
  INSTALL_NAMESPACE_ANNOTATION,
  keyOf,
  MISSED_RENEWALS,
  type Lease,
  type ManagedClusterAddOn,
  type ObjectRef,
} from "@spokewise/api";
import type { ConditionUpdate } from "@spokewise/kube";

/** Where an addon's agent runs, and has its Lease and its credentials. */
export const installNamespaceOf = ({ metadata, status }: ManagedClusterAddOn): string =>
  status?.namespace || metadata.annotations?.[INSTALL_NAMESPACE_ANNOTATION] || DEFAULT_ADDON_NAMESPACE;

/** Whether an addon's agent runs on another cluster than the one it serves. */
export const isHosted = ({ metadata }: ManagedClusterAddOn): boolean =>
  Boolean(metadata.annotations?.[HOSTING_CLUSTER_ANNOTATION]);

/** The lease and the agent that renews it are on this cluster, so its time is by our clock. */
export function planAddonHealth(
  ref: ObjectRef,
  lease: Lease | undefined,
  now: number,
): { condition: ConditionUpdate; requeueAfterMs?: number } {
  const type = ADDON_AVAILABLE;
  const name = `Lease "${keyOf(ref)}"`;
  if (!lease) {
    const message = `There is no ${name}. The addon's agent creates it once it runs.`;
    return { condition: { type, status: "Unknown", reason: "ManagedClusterAddOnLeaseNotFound", message } };
  }
  const graceMs = MISSED_RENEWALS * (lease.spec?.leaseDurationSeconds || DEFAULT_LEASE_SECONDS) * 1000;
  const leftMs = Date.parse(lease.spec?.renewTime ?? "") + graceMs - now;
  if (leftMs > 0) {
    const message = `The addon's agent renews ${name}.`;
    return {
      condition: { type, status: "True", reason: "ManagedClusterAddOnLeaseUpdated", message },
      requeueAfterMs: leftMs,
    };
  }
  const message = `${name} has not been renewed for over ${graceMs / 1000} s. Check the addon's agent.`;
  return { condition: { type, status: "False", reason: "ManagedClusterAddOnLeaseUpdateStopped", message } };
}
