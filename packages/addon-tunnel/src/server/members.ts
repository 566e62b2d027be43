import { map, merge, type Observable } from "rxjs";
import { ManagedCluster, ManagedClusterAddOn, type KubeObject } from "@spokewise/api/public";
import type { Runtime } from "@spokewise/kube/public";
import { ADDON_NAME } from "../names.js";
import { Refusal } from "../refusal.js";

/** Which clusters may have a tunnel. */
export interface Members {
  /** The name of each cluster for which the answer may have changed. */
  changed$: Observable<string>;
  objection(cluster: string): Refusal | undefined;
}

function objectionTo(name: string, cluster?: ManagedCluster, addon?: KubeObject): Refusal | undefined {
  if (!cluster) return new Refusal(404, `The hub has no cluster named "${name}".`);
  if (cluster.metadata.deletionTimestamp) return new Refusal(403, `Cluster "${name}" is being detached from the hub.`);
  if (!cluster.spec?.hubAcceptsClient) return new Refusal(403, `The hub does not accept cluster "${name}".`);
  if (addon && !addon.metadata.deletionTimestamp) return undefined;
  return new Refusal(503, `Cluster "${name}" has no tunnel. Enable the addon "${ADDON_NAME}" on it.`);
}

/** Start the runtime's informers before asking. */
export async function watchMembers({ client, informers }: Runtime): Promise<Members> {
  // A stock hub may serve only the older version, and the metadata is the same in both.
  const { group, plural: resource } = ManagedClusterAddOn;
  const served = await client.discovery.findResource({ group, resource });
  const addons = informers.of<KubeObject>(served ?? ManagedClusterAddOn, { name: ADDON_NAME, metadataOnly: true });
  const clusters = informers.of(ManagedCluster);
  return {
    changed$: merge(clusters.changes$, addons.changes$).pipe(
      map(({ object: { metadata } }) => metadata.namespace ?? metadata.name),
    ),
    objection: (name) => objectionTo(name, clusters.get({ name }), addons.get({ namespace: name, name: ADDON_NAME })),
  };
}
