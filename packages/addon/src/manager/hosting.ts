import {
  ADDON_HOSTING_CLUSTER_VALIDITY,
  HOSTING_CLUSTER_ANNOTATION,
  isDeleting,
  type ManagedCluster,
  type ManagedClusterAddOn,
} from "@spokewise/api";
import type { AgentAddon } from "../agent-addon.js";
import type { Destination } from "../works/plan-works.js";
import type { Pass } from "./pass.js";

interface Hosting {
  name: string;
  /** Undefined when the hub has no such cluster, or is removing it. */
  cluster?: ManagedCluster;
}

/** The clusters that one installation of an addon involves. */
export interface Site {
  cluster: ManagedCluster;
  /** Set in hosted mode. */
  hosting?: Hosting;
  destinations: Destination[];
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

function findHosting(pass: Pass, served: ManagedCluster): Hosting | undefined {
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

export function locate(pass: Pass, cluster: ManagedCluster): Site {
  const { addon } = pass;
  const hosting = findHosting(pass, cluster);
  const owner = pass.hub.addons.ownerReference(addon);
  const destinations: Destination[] = [{ addon, owner, side: "managed", cluster: cluster.metadata.name }];
  if (hosting?.cluster) destinations.push({ addon, owner, side: "hosting", cluster: hosting.name });
  return { cluster, hosting, destinations };
}

/** Which addons ask to be hosted on which cluster. No cache can index that, since an addon's own code may decide it. */
export class Guests {
  readonly #hosts = new Map<string, string>();
  readonly #guests = new Map<string, Set<string>>();

  of(host: string): string[] {
    return [...(this.#guests.get(host) ?? [])];
  }

  set(key: string, host: string | undefined): void {
    const before = this.#hosts.get(key) ?? "";
    const others = this.#guests.get(before);
    if (others?.delete(key) && others.size === 0) this.#guests.delete(before);
    if (host === undefined) return void this.#hosts.delete(key);
    this.#hosts.set(key, host);
    this.#guests.set(host, (this.#guests.get(host) ?? new Set<string>()).add(key));
  }
}
