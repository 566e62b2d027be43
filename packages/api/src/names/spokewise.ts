/** Marks what Spokewise installs, so that an installer can tell it from the same object of a stock OCM. */
export const MANAGED_BY_LABEL = "app.kubernetes.io/managed-by";
export const MANAGED_BY_SPOKEWISE = "spokewise";

/** On a delivered workload: identifies its spec, and is read back with its status to tell which revision that is about. */
export const REVISION_ANNOTATION = "spokewise.io/revision";
/** On a ManagedClusterAddOn that is being deleted: which pre-delete hooks have succeeded, and when to retry the rest. */
export const HOOK_PROGRESS_ANNOTATION = "spokewise.io/pre-delete-progress";

/** On a role or binding that a manager made for an addon's agent: the cluster that runs the agent. */
export const GRANTED_CLUSTER_LABEL = "spokewise.io/granted-to-cluster";
/** On a Secret with an addon's credentials: identifies the cluster's agent that keeps it. */
export const KEPT_BY_LABEL = "spokewise.io/kept-by";

/** On a ManagedCluster that is being deleted, "true" makes the hub stop waiting for the spoke to clean up. */
export const FORCE_DETACH_ANNOTATION = "spokewise.io/force-detach";
/** On a ManagedCluster, the UID of the one signing request that auto-accept gave its name to. */
export const ACCEPTED_REQUEST_ANNOTATION = "spokewise.io/accepted-request";
/** The AddOnPlacementScore in which an agent publishes how much of its cluster is unused. */
export const FREE_CAPACITY_SCORE = "free-capacity";
