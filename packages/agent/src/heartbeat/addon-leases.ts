import { merge, mergeMap, Subject } from "rxjs";
import { CLUSTER_AVAILABLE, Lease, ManagedClusterAddOn, type ObjectRef } from "@spokewise/api";
import {
  changesIn,
  childController,
  findCondition,
  ignoreNotFound,
  keysOf,
  nameOf,
  type Controller,
  type Informer,
  type Runtime,
} from "@spokewise/kube";
import { installNamespaceOf, isHosted, planAddonHealth } from "./addon-lease-plan.js";
import { acceptedCluster, watchSpoke, whenListed, type ClusterContext } from "./context.js";

/** How long a new addon's manager has to say how health is judged, before a Lease is assumed. */
const MODE_GRACE_MS = 30_000;

/** Reports the health of each addon whose agent keeps a Lease, which it watches. */
export function addonLeaseController(context: ClusterContext, hosting: Runtime = context.spoke): Controller {
  const { hub, spoke, clusters, clusterName } = context;
  const addons = hub.informers.of(ManagedClusterAddOn, { namespace: clusterName });
  const watches = new Map<
    string,
    { on: Runtime; namespace?: string; cache: Informer<Lease>; running: AbortController }
  >();
  const leaseChanged$ = new Subject<string>();

  function forget(name: string): void {
    watches.get(name)?.running.abort();
    watches.delete(name);
  }

  function watch(on: Runtime, ref: ObjectRef): Informer<Lease> {
    const existing = watches.get(ref.name);
    if (existing?.on === on && existing.namespace === ref.namespace) return existing.cache;
    forget(ref.name);
    const running = childController(context.signal);
    const cache = watchSpoke(on, Lease, ref, running.signal);
    merge(cache.changes$, whenListed(cache, spoke, running.signal)).subscribe(() => leaseChanged$.next(ref.name));
    watches.set(ref.name, { on, namespace: ref.namespace, cache, running });
    return cache;
  }

  const availability$ = changesIn(clusters, (cluster) => findCondition(cluster, CLUSTER_AVAILABLE)?.status);
  return {
    name: "addon-leases",
    keys$: merge(keysOf(addons, nameOf), leaseChanged$, availability$.pipe(mergeMap(() => addons.list().map(nameOf)))),
    async reconcile(name, { signal }) {
      const addon = addons.get({ namespace: clusterName, name });
      const mode = addon?.status?.healthCheck?.mode;
      if (!addon || mode === "Customized") return forget(name);
      const undecidedMs = Date.parse(addon.metadata.creationTimestamp ?? "") + MODE_GRACE_MS - spoke.clock.now();
      if (!mode && undecidedMs > 0) return { requeueAfterMs: undecidedMs };

      const ref = { namespace: installNamespaceOf(addon), name };
      const cache = watch(isHosted(addon) ? hosting : spoke, ref);
      // While the cluster is Unknown, the hub marks its addons so, and would overwrite us.
      const cluster = acceptedCluster(context);
      if (!cache.synced || !cluster || findCondition(cluster, CLUSTER_AVAILABLE)?.status === "Unknown") return;
      const { condition, requeueAfterMs } = planAddonHealth(ref, cache.get(ref), spoke.clock.now());
      await hub.client.setConditions(ManagedClusterAddOn, addon, [condition], { signal }).catch(ignoreNotFound);
      return { requeueAfterMs };
    },
  };
}
