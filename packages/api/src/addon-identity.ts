// Who an addon's agent is on the hub, and where its cluster keeps the proof. Manager, hub and agent must agree on these.
import type { ManagedClusterAddOnStatus } from "./kinds/addon.js";
import { ADDON_GROUP } from "./names/addon.js";
import { SUBJECT_PREFIX } from "./names/cluster.js";

/** The group of one addon's agent on one cluster. */
export const addonGroup = (cluster: string, addon: string): string =>
  `${SUBJECT_PREFIX}cluster:${cluster}:addon:${addon}`;

/** The group that an addon's agents on all clusters share. */
export const addonFleetGroup = (addon: string): string => `${SUBJECT_PREFIX}addon:${addon}`;

export const addonUser = (cluster: string, addon: string, agent: string = addon): string =>
  `${addonGroup(cluster, addon)}:agent:${agent}`;

/** The one DNS name in an addon's certificates. */
export const addonDnsName = (addon: string): string => `${addon}.${ADDON_GROUP}`;

/** The ServiceAccount, in the cluster's namespace on the hub, that the agent is under the token driver. */
export const addonAccountName = (addon: string): string => `${addon}-agent`;

export const addonAccountUser = (cluster: string, addon: string): string =>
  `system:serviceaccount:${cluster}:${addonAccountName(addon)}`;

export const hubKubeconfigSecretName = (addon: string): string => `${addon}-hub-kubeconfig`;

export const signerSecretName = (addon: string, signerName: string): string =>
  `${addon}-${signerName.replaceAll("/", "-")}-client-cert`;

/** How a cluster gets hub credentials for its addons. */
export type KubeClientDriver = "csr" | "token";

/** The driver that the cluster has chosen, if it has. */
export const kubeClientDriverOf = (status: ManagedClusterAddOnStatus | undefined): KubeClientDriver | undefined =>
  status?.registrations?.find(({ type }) => type === "kubeClient")?.kubeClient?.driver;
