// Fills a hub with the objects of a fleet, statuses included, so that views of it can be timed without running the spokes.
import {
  ClusterManagementAddOn,
  ManagedCluster,
  ManagedClusterAddOn,
  ManifestWork,
  Namespace,
} from "../dist/api/index.js";

export const condition = (type, status = "True", message = "") => ({ type, status, reason: "Sample", message });

export async function addCluster(client, name, available = condition("ManagedClusterConditionAvailable")) {
  await client.create(Namespace, { metadata: { name } });
  const cluster = await client.create(ManagedCluster, { metadata: { name }, spec: { hubAcceptsClient: true } });
  const conditions = [condition("ManagedClusterJoined"), available].map((each) => ({
    ...each,
    lastTransitionTime: cluster.metadata.creationTimestamp,
  }));
  const size = { cpu: "48", memory: "192Gi", pods: "330" };
  await client.updateStatus(ManagedCluster, cluster, {
    conditions,
    version: { kubernetes: "v1.34.3" },
    capacity: size,
    allocatable: { ...size, cpu: "45", memory: "170Gi" },
  });
}

export const define = (client, name) => client.create(ClusterManagementAddOn, { metadata: { name }, spec: {} });

/** An addon on a cluster with its one work, applied. */
export async function install(
  client,
  namespace,
  name,
  conditions = [condition("ManifestApplied"), condition("Available")],
) {
  await client.setConditions(
    ManagedClusterAddOn,
    await client.create(ManagedClusterAddOn, { metadata: { namespace, name }, spec: {} }),
    conditions,
  );
  const manifests = [1, 2, 3].map((index) => ({
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { namespace: name, name: `${name}-${index}` },
    data: { settings: "x".repeat(400) },
  }));
  const metadata = {
    namespace,
    name: `addon-${name}-deploy-0`,
    labels: { "open-cluster-management.io/addon-name": name },
  };
  const work = await client.create(ManifestWork, { metadata, spec: { workload: { manifests } } });
  const applied = ["Applied", "Available"].map((type) => ({
    ...condition(type),
    observedGeneration: 1,
    lastTransitionTime: work.metadata.creationTimestamp,
  }));
  const reports = manifests.map((manifest, ordinal) => ({
    resourceMeta: {
      ordinal,
      group: "",
      version: "v1",
      kind: "ConfigMap",
      resource: "configmaps",
      ...manifest.metadata,
    },
    conditions: applied,
  }));
  await client.updateStatus(ManifestWork, work, { conditions: applied, resourceStatus: { manifests: reports } });
}
