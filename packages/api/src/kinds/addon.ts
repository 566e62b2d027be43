import { defineKind, type Kind } from "../kind.js";
import { ADDON_GROUP } from "../names/addon.js";
import type { addOnDeploymentConfig } from "../schemas/addon-deployment-config.js";
import type { addOnTemplate } from "../schemas/addon-template.js";
import type { clusterManagementAddOn, clusterManagementAddOnV1alpha1 } from "../schemas/cluster-management-addon.js";
import type { managedClusterAddOn, managedClusterAddOnV1alpha1 } from "../schemas/managed-cluster-addon.js";
import type { Field, Item, Resource } from "./derive.js";

const V1BETA1 = `${ADDON_GROUP}/v1beta1`;
const V1ALPHA1 = `${ADDON_GROUP}/v1alpha1`;

/** An addon on one cluster. It has the addon's name, and is in the cluster's namespace on the hub. */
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

/** An addon as the hub knows it: its default configs, and where and how it is rolled out. */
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
export type InstallStrategy = Field<ClusterManagementAddOnSpec, "installStrategy">;
export type PlacementStrategy = Item<InstallStrategy, "placements">;
export type RolloutStrategy = Field<PlacementStrategy, "rolloutStrategy">;
export type ClusterManagementAddOnStatus = Field<ClusterManagementAddOn, "status">;
export type InstallProgression = Item<ClusterManagementAddOnStatus, "installProgressions">;

/** Settings for an addon's agents, such as variables, node placement, mirrors and a proxy. */
export type AddOnDeploymentConfig = Resource<typeof addOnDeploymentConfig>;
export const AddOnDeploymentConfig: Kind<AddOnDeploymentConfig> = defineKind({
  apiVersion: V1BETA1,
  kind: "AddOnDeploymentConfig",
  plural: "addondeploymentconfigs",
  namespaced: true,
});

export type AddOnDeploymentConfigV1alpha1 = Resource<typeof addOnDeploymentConfig>;
export const AddOnDeploymentConfigV1alpha1: Kind<AddOnDeploymentConfigV1alpha1> = defineKind({
  apiVersion: V1ALPHA1,
  kind: "AddOnDeploymentConfig",
  plural: "addondeploymentconfigs",
  namespaced: true,
});

export type AddOnDeploymentConfigSpec = Field<AddOnDeploymentConfig, "spec">;
export type ImageMirror = Item<AddOnDeploymentConfigSpec, "registries">;
export type ProxyConfig = Field<AddOnDeploymentConfigSpec, "proxyConfig">;
export type ContainerResources = Item<AddOnDeploymentConfigSpec, "resourceRequirements">;

/** An addon without code: manifests that the hub itself renders for each cluster. */
export type AddOnTemplate = Resource<typeof addOnTemplate>;
export const AddOnTemplate: Kind<AddOnTemplate> = defineKind({
  apiVersion: V1ALPHA1,
  kind: "AddOnTemplate",
  plural: "addontemplates",
  namespaced: false,
});

export type AddOnTemplateSpec = Field<AddOnTemplate, "spec">;
export type TemplateRegistration = Item<AddOnTemplateSpec, "registration">;
export type TemplateHubPermission = Item<Field<TemplateRegistration, "kubeClient">, "hubPermissions">;
