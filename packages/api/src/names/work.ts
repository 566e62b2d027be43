export const WORK_GROUP = "work.open-cluster-management.io";

export const WORK_FINALIZER = "cluster.open-cluster-management.io/manifest-work-cleanup";
export const APPLIED_WORK_FINALIZER = "cluster.open-cluster-management.io/applied-manifest-work-cleanup";
export const WORK_FIELD_MANAGER = "work-agent";
/** On an addon's work, the hashes of its configs. On an object with ignored fields, the hash of its manifest. */
export const CONFIG_SPEC_HASH_ANNOTATION = "open-cluster-management.io/config-spec-hash";

// Condition types of a ManifestWork and of its manifests.
export const WORK_APPLIED = "Applied";
export const WORK_AVAILABLE = "Available";
export const WORK_PROGRESSING = "Progressing";
export const WORK_DEGRADED = "Degraded";
export const WORK_COMPLETE = "Complete";
export const WORK_DELETING = "Deleting";
export const WORK_FEEDBACK_SYNCED = "StatusFeedbackSynced";

export const REPLICA_SET_FINALIZER = `${WORK_GROUP}/manifest-work-cleanup`;
export const REPLICA_SET_LABEL = `${WORK_GROUP}/manifestworkreplicaset`;
export const REPLICA_SET_PLACEMENT_LABEL = `${WORK_GROUP}/placementname`;

// Condition types of a ManifestWorkReplicaSet.
export const REPLICA_SET_PLACEMENT_VERIFIED = "PlacementVerified";
export const REPLICA_SET_ROLLED_OUT = "PlacementRolledOut";
export const REPLICA_SET_APPLIED = "ManifestworkApplied";
