import { addonKeyOf, AddonResource } from "@spokewise/addon";
import {
  CLUSTER_LEASE,
  ClusterManagementAddOn,
  Lease,
  ManagedCluster,
  ManagedClusterAddOn,
  ManifestWork,
} from "@spokewise/api";
import { Informer, Informers, type Index, type Runtime } from "@spokewise/kube";

/** The hub's objects, as they are stored. Works hold Secrets, so nothing from here is shown without `secrets.ts`. */
export interface FleetCaches {
  clusters: Informer<ManagedCluster>;
  /** Empty if the user may not list them. */
  leases: Informer<Lease>;
  definitions: AddonResource<ClusterManagementAddOn>;
  addons: AddonResource<ManagedClusterAddOn>;
  works: Informer<ManifestWork>;
  addonsByName: Index<ManagedClusterAddOn>;
  /** By the key of their ManagedClusterAddOn. */
  worksByAddon: Index<ManifestWork>;
}

export interface FleetScope {
  /** Reads only this cluster and its namespace, which is quick on a large fleet and needs rights only there. */
  cluster?: string;
  /** Leaves out what comes after this, of clusters, addons and works. Without works, the states of addons are rough. */
  upTo?: "clusters" | "addons";
  signal?: AbortSignal;
}

/** Resolves once they are synced. Stop `leases` when done; the others belong to the runtime. */
export async function openCaches(runtime: Runtime, { cluster, upTo, signal }: FleetScope): Promise<FleetCaches> {
  const { informers, logger } = runtime;
  // Informers that are never started stay empty.
  const idle = { ...runtime, informers: new Informers(runtime) };
  const forAddons = upTo === "clusters" ? idle : runtime;
  const [definitions, addons] = await Promise.all([
    AddonResource.open(forAddons, ClusterManagementAddOn),
    AddonResource.open(forAddons, ManagedClusterAddOn, cluster === undefined ? {} : { namespace: cluster }),
  ]);
  const clusters = informers.of(ManagedCluster, { name: cluster });
  const works = (upTo ? idle : runtime).informers.of(ManifestWork, { namespace: cluster });
  await informers.start(signal);

  const leases = new Informer(runtime, Lease, { namespace: cluster, name: CLUSTER_LEASE, keepManagedFields: true });
  leases.start();
  await leases.whenSynced(signal).catch((err: unknown) => {
    leases.stop();
    signal?.throwIfAborted();
    logger.warn({ err }, "cannot read heartbeats; relying on the hub's verdicts");
  });
  return {
    clusters,
    leases,
    definitions,
    addons,
    works,
    addonsByName: addons.index("fleet/name", ({ metadata }) => [metadata.name]),
    worksByAddon: works.index("fleet/addon", (work) => [addonKeyOf(work) ?? []].flat()),
  };
}
