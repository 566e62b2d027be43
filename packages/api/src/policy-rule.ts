import type { ClusterRole } from "./core-kinds.js";

export type PolicyRule = NonNullable<ClusterRole["rules"]>[number];

export const READ_VERBS: readonly string[] = ["get", "list", "watch"];
/** All that an informer needs. */
export const WATCH_VERBS: readonly string[] = ["list", "watch"];

/** An RBAC rule. With `resourceNames`, it covers only the objects of those names. */
export const allow = (
  group: string,
  resources: readonly string[],
  verbs: readonly string[],
  resourceNames?: readonly string[],
): PolicyRule => ({
  apiGroups: [group],
  resources: [...resources],
  ...(resourceNames && { resourceNames: [...resourceNames] }),
  verbs: [...verbs],
});
