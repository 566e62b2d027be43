// The objects that the chaos run and the benchmarks put on a hub.
import {
  AddOnTemplate,
  ClusterManagementAddOn,
  ManagedCluster,
  ManagedClusterSetBinding,
  Namespace,
  Placement,
} from "../../dist/api/index.js";
import { eventually } from "../../dist/sandbox/eventually.js";

export async function inParallel(items, step, width = 32) {
  const queue = items.values();
  const worker = async () => {
    for (const item of queue) await step(item);
  };
  await Promise.all(Array.from({ length: width }, worker));
}

export const configMap = (name, data, namespace = "default") => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { namespace, name },
  data,
});

/** A cluster that counts as joined and reachable for an hour, with or without an agent. */
export async function registerCluster(client, name) {
  await client.create(Namespace, { metadata: { name } });
  await client.create(ManagedCluster, {
    metadata: { name },
    spec: { hubAcceptsClient: true, leaseDurationSeconds: 3600 },
  });
  const conditions = ["ManagedClusterJoined", "ManagedClusterConditionAvailable"].map((type) => ({
    type,
    status: "True",
    reason: "Registered",
    message: "",
  }));
  await eventually(async () =>
    client.setConditions(ManagedCluster, await client.get(ManagedCluster, { name }), conditions),
  );
}

export const EVERYWHERE = { namespace: "default", name: "everywhere" };

export async function placeEverywhere(client) {
  await client.create(ManagedClusterSetBinding, {
    metadata: { ...EVERYWHERE, name: "global" },
    spec: { clusterSet: "global" },
  });
  await client.create(Placement, { metadata: EVERYWHERE, spec: {} });
}

export const publishTemplate = (client, addonName, name, manifests) =>
  client.apply(AddOnTemplate, { metadata: { name }, spec: { addonName, agentSpec: { workload: { manifests } } } });

/** Installs an addon on every cluster, or moves it to other configs. */
export function installEverywhere(client, name, defaultConfigs) {
  const installStrategy = { type: "Placements", placements: [{ ...EVERYWHERE, rolloutStrategy: { type: "All" } }] };
  return client.apply(
    ClusterManagementAddOn,
    { metadata: { name }, spec: { defaultConfigs, installStrategy } },
    { force: true },
  );
}

export const configReference = ({ group, plural }, ref) => ({ group, resource: plural, ...ref });
