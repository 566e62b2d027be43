import { ManagedCluster, type ClusterClientConfig } from "@spokewise/api";
import { ignoreExisting, type KubeClient } from "@spokewise/kube";

/** Makes the cluster known to the hub, as one that waits to be accepted, unless the hub knows it already. */
export async function announce(
  hub: KubeClient,
  name: string,
  addresses: ClusterClientConfig[],
  signal: AbortSignal,
): Promise<void> {
  if (await hub.find(ManagedCluster, { name }, { signal })) return;
  const spec = { hubAcceptsClient: false, managedClusterClientConfigs: addresses.length > 0 ? addresses : undefined };
  await hub.create(ManagedCluster, { metadata: { name }, spec }, { signal }).catch(ignoreExisting);
}
