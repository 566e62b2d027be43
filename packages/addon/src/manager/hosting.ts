import {
  ADDON_HOSTING_CLUSTER_VALIDITY,
  HOSTING_CLUSTER_ANNOTATION,
  isDeleting,
  type ManagedCluster,
  type ManagedClusterAddOn,
} from "@spokewise/api";
import type { AgentAddon } from "../agent-addon.js";
import type { Pass } from "./pass.js";

export interface Hosting {
  name: string;
  /** Undefined when the hub has no such cluster, or is removing it. */
  cluster?: ManagedCluster;
}

/** The cluster that is to run the agent, if that is not the one it serves. It throws what the addon's function throws. */
export function hostingClusterName(
  { hosted }: AgentAddon,
  context: { cluster: ManagedCluster; addon: ManagedClusterAddOn },
): string | undefined {
  if (!hosted) return undefined;
  const { annotations } = context.addon.metadata;
  return (hosted === true ? annotations?.[HOSTING_CLUSTER_ANNOTATION] : hosted(structuredClone(context))) || undefined;
}

export function findHosting(pass: Pass, served: ManagedCluster): Hosting | undefined {
  const type = ADDON_HOSTING_CLUSTER_VALIDITY;
  const name = hostingClusterName(pass.agent, { cluster: served, addon: pass.addon });
  if (name === undefined) return void pass.removeCondition(type);
  const cluster = pass.hub.clusters.get({ name });
  if (cluster && !isDeleting(cluster)) {
    pass.setCondition({ type, status: "True", reason: "HostingClusterValid", message: `Hosted on cluster "${name}".` });
    return { name, cluster };
  }
  const message = `The hosting cluster "${name}" ${cluster ? "is being removed from" : "is not a ManagedCluster of"} this hub.`;
  pass.setCondition({ type, status: "False", reason: "HostingClusterInvalid", message });
  return { name };
}
