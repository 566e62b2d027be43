import { CLUSTER_GROUP } from "./cluster.js";

export const PLACEMENT_LABEL = `${CLUSTER_GROUP}/placement`;
export const DECISION_GROUP_INDEX_LABEL = `${CLUSTER_GROUP}/decision-group-index`;
export const DECISION_GROUP_NAME_LABEL = `${CLUSTER_GROUP}/decision-group-name`;
export const SCHEDULING_DISABLED_ANNOTATION = `${CLUSTER_GROUP}/experimental-scheduling-disable`;

// Condition types of a Placement.
export const PLACEMENT_SATISFIED = "PlacementSatisfied";
export const PLACEMENT_MISCONFIGURED = "PlacementMisconfigured";
