export const ADDON_GROUP = "addon.open-cluster-management.io";

export const DEFAULT_ADDON_NAMESPACE = "open-cluster-management-agent-addon";
/** In `defaultConfigs`, the name that declares a config type without giving it a default. */
export const NO_DEFAULT_CONFIG = "__reserved_no_default__";

export const ADDON_NAME_LABEL = "open-cluster-management.io/addon-name";
export const ADDON_NAMESPACE_LABEL = "open-cluster-management.io/addon-namespace";
export const ADDON_FEATURE_LABEL_PREFIX = "feature.open-cluster-management.io/addon-";
export const TOKEN_ADDON_LABEL = `${ADDON_GROUP}/name`;
export const TOKEN_INFRASTRUCTURE_LABEL = `${ADDON_GROUP}/token-infrastructure`;

export const LIFECYCLE_ANNOTATION = `${ADDON_GROUP}/lifecycle`;
export const INSTALL_NAMESPACE_ANNOTATION = `${ADDON_GROUP}/v1alpha1-install-namespace`;
export const VALUES_ANNOTATION = `${ADDON_GROUP}/values`;
export const HOSTING_CLUSTER_ANNOTATION = `${ADDON_GROUP}/hosting-cluster-name`;
export const CSR_USER_ANNOTATION = "open-cluster-management.io/csr-user";

// Marks on rendered objects. The location and the hook mark also count as labels.
export const DELETION_ORPHAN_ANNOTATION = `${ADDON_GROUP}/deletion-orphan`;
export const HOSTED_LOCATION_ANNOTATION = `${ADDON_GROUP}/hosted-manifest-location`;
export const PRE_DELETE_HOOK_ANNOTATION = `${ADDON_GROUP}/addon-pre-delete`;
export const LEGACY_PRE_DELETE_HOOK_LABEL = "open-cluster-management.io/addon-pre-delete";

export const PRE_DELETE_FINALIZER = `${ADDON_GROUP}/addon-pre-delete`;
export const HOSTING_PRE_DELETE_FINALIZER = `${ADDON_GROUP}/hosting-addon-pre-delete`;
export const HOSTING_CLEANUP_FINALIZER = `${ADDON_GROUP}/hosting-manifests-cleanup`;
export const LEGACY_ADDON_FINALIZERS: readonly string[] = [
  "cluster.open-cluster-management.io/addon-pre-delete",
  "cluster.open-cluster-management.io/hosting-addon-pre-delete",
  "cluster.open-cluster-management.io/hosting-manifests-cleanup",
];

// Condition types of a ManagedClusterAddOn.
export const ADDON_AVAILABLE = "Available";
export const ADDON_DEGRADED = "Degraded";
export const ADDON_CONFIGURED = "Configured";
export const ADDON_PROGRESSING = "Progressing";
export const ADDON_REGISTRATION_APPLIED = "RegistrationApplied";
export const ADDON_MANIFEST_APPLIED = "ManifestApplied";
export const ADDON_HOSTING_MANIFEST_APPLIED = "HostingManifestApplied";
export const ADDON_HOSTING_CLUSTER_VALIDITY = "HostingClusterValidity";
export const ADDON_HOOK_COMPLETED = "HookManifestCompleted";
export const ADDON_TOKEN_INFRASTRUCTURE_READY = "TokenInfrastructureReady";
export const ADDON_TOKEN_REFRESHED = "TokenRefreshed";
