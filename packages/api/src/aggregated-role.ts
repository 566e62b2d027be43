import { ClusterRole } from "./core-kinds.js";
import { matchesSelector, type LabelSelector } from "./label-selector.js";
import type { KubeObject } from "./object.js";

type Role = KubeObject & { aggregationRule?: { clusterRoleSelectors?: LabelSelector[] } };

const isAggregated = (object?: Role): boolean => object?.kind === ClusterRole.kind && "aggregationRule" in object;

const includes = (whole?: Role, part?: Role): boolean =>
  whole !== part &&
  (whole?.aggregationRule?.clusterRoleSelectors ?? []).some((each) => matchesSelector(each, part?.metadata.labels));

/**
 * Groups items to delete, so that an aggregated ClusterRole goes before its parts. When a part goes, Kubernetes applies
 * the remaining rules to the role in its cache, which creates the role again if it was deleted just after.
 */
export function wholesFirst<T>(items: readonly T[], objectOf: (item: T) => KubeObject | undefined): T[][] {
  const groups: T[][] = [];
  let left = items.filter((item) => isAggregated(objectOf(item)));
  while (left.length > 0) {
    const outermost = left.filter((part) => !left.some((whole) => includes(objectOf(whole), objectOf(part))));
    // Roles that include each other have no safe order.
    const group = outermost.length > 0 ? outermost : left;
    groups.push(group);
    left = left.filter((item) => !group.includes(item));
  }
  return [...groups, items.filter((item) => !isAggregated(objectOf(item)))].filter((group) => group.length > 0);
}
