import { defineKind, type Kind } from "../kind.js";
import { CLUSTER_GROUP } from "../names/cluster.js";
import type { managedClusterSet, managedClusterSetBinding } from "../schemas/cluster-set.js";
import type { clusterClaim, managedCluster } from "../schemas/managed-cluster.js";
import type { Field, Item, Resource } from "./derive.js";

/** A spoke, as the hub knows it. */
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

/** A fact that a spoke states about itself. Its agent copies it to the ManagedCluster's status. */
export type ClusterClaim = Resource<typeof clusterClaim>;
export const ClusterClaim: Kind<ClusterClaim> = defineKind({
  apiVersion: `${CLUSTER_GROUP}/v1alpha1`,
  kind: "ClusterClaim",
  plural: "clusterclaims",
  namespaced: false,
});

/** A group of clusters. */
export type ManagedClusterSet = Resource<typeof managedClusterSet, "spec">;
export const ManagedClusterSet: Kind<ManagedClusterSet> = defineKind({
  apiVersion: `${CLUSTER_GROUP}/v1beta2`,
  kind: "ManagedClusterSet",
  plural: "managedclustersets",
  namespaced: false,
});

/** Lets the Placements of its namespace choose from a cluster set. */
export type ManagedClusterSetBinding = Resource<typeof managedClusterSetBinding>;
export const ManagedClusterSetBinding: Kind<ManagedClusterSetBinding> = defineKind({
  apiVersion: `${CLUSTER_GROUP}/v1beta2`,
  kind: "ManagedClusterSetBinding",
  plural: "managedclustersetbindings",
  namespaced: true,
});
