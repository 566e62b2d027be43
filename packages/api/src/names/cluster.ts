export const CLUSTER_GROUP = "cluster.open-cluster-management.io";
/** Serves nothing: RBAC rules in this group grant accepting clusters and renewing their certificates. */
export const REGISTER_GROUP = "register.open-cluster-management.io";

export const HUB_NAMESPACE = "open-cluster-management-hub";
export const AGENT_NAMESPACE = "open-cluster-management-agent";
export const BOOTSTRAP_KUBECONFIG_SECRET = "bootstrap-hub-kubeconfig";
export const HUB_KUBECONFIG_SECRET = "hub-kubeconfig-secret";
export const CLUSTER_LEASE = "managed-cluster-lease";
export const KUBE_CLIENT_SIGNER = "kubernetes.io/kube-apiserver-client";
/** Starts the user and group names of clusters and addon agents. */
export const SUBJECT_PREFIX = "system:open-cluster-management:";
export const MANAGED_CLUSTERS_GROUP = `${SUBJECT_PREFIX}managed-clusters`;

export const CLUSTER_NAME_LABEL = "open-cluster-management.io/cluster-name";
export const CLUSTER_SET_LABEL = `${CLUSTER_GROUP}/clusterset`;
export const SPOKE_ONLY_LABEL = "open-cluster-management.io/spoke-only";
export const MANAGED_NAMESPACE_LABEL_PREFIX = "clusterset.open-cluster-management.io/";

export const AGENT_ANNOTATION_PREFIX = "agent.open-cluster-management.io";
export const AUTO_ACCEPTED_ANNOTATION = "open-cluster-management.io/automatically-accepted-on";
export const SKIP_CLOCK_CHECK_ANNOTATION = "registration.open-cluster-management.io/skip-clock-sync-check";
export const CLEANUP_PRIORITY_ANNOTATION = "open-cluster-management.io/cleanup-priority";
export const IMAGE_REGISTRIES_ANNOTATION = "open-cluster-management.io/image-registries";
export const CLUSTER_SET_AUTOUPDATE_ANNOTATION = `${CLUSTER_GROUP}/autoupdate`;

/** Holds a cluster until its roles and bindings are gone. */
export const CLUSTER_RBAC_FINALIZER = `${CLUSTER_GROUP}/api-resource-cleanup`;
/** Holds a cluster until its addons and works are gone. */
export const CLUSTER_CLEANUP_FINALIZER = `${CLUSTER_GROUP}/resource-cleanup`;

export const UNREACHABLE_TAINT = `${CLUSTER_GROUP}/unreachable`;
export const UNAVAILABLE_TAINT = `${CLUSTER_GROUP}/unavailable`;

// Condition types of a ManagedCluster.
export const CLUSTER_ACCEPTED = "HubAcceptedManagedCluster";
export const CLUSTER_JOINED = "ManagedClusterJoined";
export const CLUSTER_AVAILABLE = "ManagedClusterConditionAvailable";
/** Why it is Unknown for a cluster that sends no heartbeats. Its addons are given the same reason. */
export const CLUSTER_SILENT_REASON = "ManagedClusterLeaseUpdateStopped";
export const CLUSTER_CLOCK_SYNCED = "ManagedClusterConditionClockSynced";
export const CLUSTER_DELETING = "Deleting";
/** Also set on addons. */
export const CERTIFICATE_ROTATED = "ClusterCertificateRotated";
export const MANAGED_NAMESPACE_AVAILABLE = "NamespaceAvailable";

export const DEFAULT_CLUSTER_SET = "default";
export const GLOBAL_CLUSTER_SET = "global";

// Condition types of a ManagedClusterSet and of its binding.
export const CLUSTER_SET_EMPTY = "ClusterSetEmpty";
export const CLUSTER_SET_BOUND = "Bound";

/** Members of this group may ask to join. */
export const BOOTSTRAP_GROUP = "system:bootstrappers:managedcluster";
/** What a `leaseDurationSeconds` of 0 stands for. */
export const DEFAULT_LEASE_SECONDS = 60;
/** How many renewals in a row a cluster or an addon may miss before it counts as silent. */
export const MISSED_RENEWALS = 5;
