import { allow, CLUSTER_GROUP, type PolicyRule } from "@spokewise/api";

const WATCHED = ["managedclusters", "managedclustersets", "managedclustersetbindings", "addonplacementscores"];

/** The cluster-wide rights of the placement controller. */
export const PLACEMENT_RULES: readonly PolicyRule[] = [
  allow(CLUSTER_GROUP, [...WATCHED, "placements"], ["list", "watch"]),
  allow(CLUSTER_GROUP, ["placementdecisions"], ["list", "watch", "create", "patch", "delete"]),
  allow(CLUSTER_GROUP, ["placements/status", "placementdecisions/status"], ["patch"]),
  // Some clusters ask this of whoever sets blockOwnerDeletion.
  allow(CLUSTER_GROUP, ["placements/finalizers"], ["update"]),
];
