import { ADDON_GROUP, allow, CLUSTER_GROUP, WORK_GROUP, type PolicyRule } from "@spokewise/api";

const WATCH = ["list", "watch"];

/** The cluster-wide rights of the controllers that install addons and roll them out. They include no Secrets. */
export const ADDON_ROLLOUT_RULES: readonly PolicyRule[] = [
  allow(ADDON_GROUP, ["clustermanagementaddons"], [...WATCH, "patch"]),
  allow(ADDON_GROUP, ["managedclusteraddons"], [...WATCH, "create", "patch", "delete"]),
  allow(ADDON_GROUP, ["clustermanagementaddons/status", "managedclusteraddons/status"], ["patch"]),
  // Some clusters ask this of whoever sets blockOwnerDeletion.
  allow(ADDON_GROUP, ["clustermanagementaddons/finalizers"], ["update"]),
  allow(CLUSTER_GROUP, ["managedclusters", "placements", "placementdecisions"], WATCH),
  allow(WORK_GROUP, ["manifestworks"], WATCH),
];
