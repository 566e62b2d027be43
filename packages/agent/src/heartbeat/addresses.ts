import { ManagedCluster, type ClusterClientConfig } from "@spokewise/api";
import { keysOf, readPem, type ConnectionConfig, type Controller } from "@spokewise/kube";
import { acceptedCluster, type ClusterContext } from "./context.js";

/** How others reach the spoke's API server at `urls`. */
export function externalAddresses(spoke: ConnectionConfig, urls: readonly string[]): ClusterClientConfig[] {
  const caPem = urls.length > 0 ? readPem(spoke.ca, "CA certificate") : undefined;
  return urls.map((url) => ({ url, caBundle: caPem && Buffer.from(caPem).toString("base64") }));
}

/** Adds the cluster's external addresses to its ManagedCluster. An entry that is there already stays as it is. */
export function addressController(context: ClusterContext, addresses: readonly ClusterClientConfig[]): Controller {
  return {
    name: "cluster-addresses",
    keys$: keysOf(context.clusters),
    async reconcile(_, { signal }) {
      const cluster = acceptedCluster(context);
      const current = cluster?.spec?.managedClusterClientConfigs ?? [];
      const missing = addresses.filter(({ url }) => !current.some((each) => each.url === url));
      if (!cluster || missing.length === 0) return;
      // A hub grants update, but not patch.
      const spec = { ...cluster.spec, managedClusterClientConfigs: [...current, ...missing] };
      await context.hub.client.replace(ManagedCluster, { ...cluster, spec }, { signal });
    },
  };
}
