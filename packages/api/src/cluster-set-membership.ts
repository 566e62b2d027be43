import type { ManagedClusterSet } from "./kinds/cluster.js";
import { matchesSelector } from "./label-selector.js";
import { CLUSTER_SET_LABEL } from "./names/cluster.js";
import type { KubeObject } from "./object.js";

/** Whether a set selects a cluster. A set that goes by a label selector and has none selects nothing. */
export function isSetMember(set: ManagedClusterSet, { metadata: { labels } }: KubeObject): boolean {
  const { selectorType, labelSelector } = set.spec?.clusterSelector ?? {};
  if (selectorType !== "LabelSelector") return labels?.[CLUSTER_SET_LABEL] === set.metadata.name;
  return labelSelector !== undefined && matchesSelector(labelSelector, labels);
}
