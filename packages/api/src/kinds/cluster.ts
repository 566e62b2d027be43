import { defineKind, type Kind } from "../kind.js";
import { CLUSTER_GROUP } from "../names/cluster.js";
import type { managedCluster } from "../schemas/managed-cluster.js";
import type { Field, Item, Resource } from "./derive.js";

export type ManagedCluster = Resource<typeof managedCluster>;
export const ManagedCluster: Kind<ManagedCluster> = defineKind({
  apiVersion: `${CLUSTER_GROUP}/v1`,
  kind: "ManagedCluster",
  plural: "managedclusters",
  namespaced: false,
});

export type ManagedClusterSpec = Field<ManagedCluster, "spec">;
export type Taint = Item<ManagedClusterSpec, "taints">;
export type ClusterClientConfig = Item<ManagedClusterSpec, "managedClusterClientConfigs">;
export type ManagedClusterStatus = Field<ManagedCluster, "status">;
export type ManagedClusterClaim = Item<ManagedClusterStatus, "clusterClaims">;
export type ManagedNamespace = Item<ManagedClusterStatus, "managedNamespaces">;
