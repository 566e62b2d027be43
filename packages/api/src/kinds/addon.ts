import { defineKind, type Kind } from "../kind.js";
import { ADDON_GROUP } from "../names/addon.js";
import type { clusterManagementAddOn, clusterManagementAddOnV1alpha1 } from "../schemas/cluster-management-addon.js";
import type { managedClusterAddOn, managedClusterAddOnV1alpha1 } from "../schemas/managed-cluster-addon.js";
import type { Field, Item, Resource } from "./derive.js";

const V1BETA1 = `${ADDON_GROUP}/v1beta1`;
const V1ALPHA1 = `${ADDON_GROUP}/v1alpha1`;

export type ManagedClusterAddOn = Resource<typeof managedClusterAddOn>;
export const ManagedClusterAddOn: Kind<ManagedClusterAddOn> = defineKind({
  apiVersion: V1BETA1,
  kind: "ManagedClusterAddOn",
  plural: "managedclusteraddons",
  namespaced: true,
});

export type ManagedClusterAddOnV1alpha1 = Resource<typeof managedClusterAddOnV1alpha1>;
export const ManagedClusterAddOnV1alpha1: Kind<ManagedClusterAddOnV1alpha1> = defineKind({
  apiVersion: V1ALPHA1,
  kind: "ManagedClusterAddOn",
  plural: "managedclusteraddons",
  namespaced: true,
});

export type ManagedClusterAddOnSpec = Field<ManagedClusterAddOn, "spec">;
export type AddOnConfig = Item<ManagedClusterAddOnSpec, "configs">;
export type ManagedClusterAddOnStatus = Field<ManagedClusterAddOn, "status">;
export type ConfigType = Item<ManagedClusterAddOnStatus, "supportedConfigs">;
export type ConfigReference = Item<ManagedClusterAddOnStatus, "configReferences">;
export type ConfigSpecHash = Field<ConfigReference, "desiredConfig">;
export type Registration = Item<ManagedClusterAddOnStatus, "registrations">;
export type RegistrationSubject = Field<Field<Registration, "customSigner">, "subject">;

export type ClusterManagementAddOn = Resource<typeof clusterManagementAddOn>;
export const ClusterManagementAddOn: Kind<ClusterManagementAddOn> = defineKind({
  apiVersion: V1BETA1,
  kind: "ClusterManagementAddOn",
  plural: "clustermanagementaddons",
  namespaced: false,
});

export type ClusterManagementAddOnV1alpha1 = Resource<typeof clusterManagementAddOnV1alpha1>;
export const ClusterManagementAddOnV1alpha1: Kind<ClusterManagementAddOnV1alpha1> = defineKind({
  apiVersion: V1ALPHA1,
  kind: "ClusterManagementAddOn",
  plural: "clustermanagementaddons",
  namespaced: false,
});

export type ClusterManagementAddOnSpec = Field<ClusterManagementAddOn, "spec">;
export type AddOnMeta = Field<ClusterManagementAddOnSpec, "addOnMeta">;
export type InstallStrategy = Field<ClusterManagementAddOnSpec, "installStrategy">;
export type PlacementStrategy = Item<InstallStrategy, "placements">;
export type RolloutStrategy = Field<PlacementStrategy, "rolloutStrategy">;
export type ClusterManagementAddOnStatus = Field<ClusterManagementAddOn, "status">;
export type DefaultConfigReference = Item<ClusterManagementAddOnStatus, "defaultConfigReferences">;
export type InstallProgression = Item<ClusterManagementAddOnStatus, "installProgressions">;
export type InstallConfigReference = Item<InstallProgression, "configReferences">;
