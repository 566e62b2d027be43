import { ClusterRole } from "./core-kinds.js";
import type { KubeObject } from "./object.js";

/**
 * Such a role must be deleted before its parts. When a part goes, Kubernetes applies the remaining rules to the role in
 * its cache, which creates the role again if it was deleted just after.
 */
export const isAggregatedRole = (object: KubeObject): boolean =>
  object.kind === ClusterRole.kind && "aggregationRule" in object;
