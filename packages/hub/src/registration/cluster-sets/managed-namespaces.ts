import { merge } from "rxjs";
import { isDeleting, isSetMember, ManagedCluster, type ManagedClusterSet, type ManagedNamespace } from "@spokewise/api";
import { keysOf, nameOf, type Controller, type Runtime } from "@spokewise/kube";
import type { Caches } from "../caches.js";

const byName = (a: string, b: string): number => (a < b ? -1 : Number(a > b));

/** The namespaces that a cluster's sets ask for, each with what the agent has reported about it. */
function planManagedNamespaces(cluster: ManagedCluster, sets: readonly ManagedClusterSet[]): ManagedNamespace[] {
  const reported = cluster.status?.managedNamespaces ?? [];
  return sets
    .filter((set) => !isDeleting(set) && isSetMember(set, cluster))
    .flatMap((set) => (set.spec.managedNamespaces ?? []).map(({ name }) => ({ name, clusterSet: nameOf(set) })))
    .sort((a, b) => byName(a.clusterSet, b.clusterSet) || byName(a.name, b.name))
    .map(
      (wanted) =>
        reported.find(({ name, clusterSet }) => name === wanted.name && clusterSet === wanted.clusterSet) ?? wanted,
    );
}

export function managedNamespacesController({ client }: Runtime, { clusters, sets }: Caches): Controller {
  const asking = sets.index("asks-for-namespaces", ({ spec }) => (spec.managedNamespaces?.length ? ["yes"] : []));
  const affectedBy = (set: ManagedClusterSet): string[] =>
    set.spec.managedNamespaces?.length
      ? clusters
          .list()
          .filter((cluster) => isSetMember(set, cluster))
          .map(nameOf)
      : [];
  return {
    name: "managed-namespaces",
    keys$: merge(keysOf(clusters), keysOf(sets, affectedBy)),
    async reconcile(name, { signal }) {
      const cluster = clusters.get({ name });
      if (!cluster || isDeleting(cluster)) return;
      const wanted = planManagedNamespaces(cluster, asking.get("yes"));
      if (wanted.length === 0 && !cluster.status?.managedNamespaces?.length) return;
      const managedNamespaces = wanted.length > 0 ? wanted : undefined;
      await client.updateStatus(ManagedCluster, cluster, { ...cluster.status, managedNamespaces }, { signal });
    },
  };
}
