// The roles and bindings that give one cluster's agent its permissions.
import {
  ADDON_NAME_LABEL,
  addonAccountName,
  addonGroup,
  ClusterRole,
  ClusterRoleBinding,
  GRANTED_CLUSTER_LABEL,
  keyOf,
  Role,
  RoleBinding,
  type Kind,
  type KubeClientDriver,
  type KubeObject,
  type PolicyRule,
} from "@spokewise/api";
import type { Installation } from "../works/names.js";
import type { HubPermission, PermissionRule } from "./declaration.js";

/** A Role, a ClusterRole or a binding of either. */
export type Grant = KubeObject &
  Pick<ClusterRole, "rules" | "aggregationRule"> &
  Partial<Pick<RoleBinding, "roleRef" | "subjects">>;

export const GRANT_KINDS: readonly Kind<Grant>[] = [Role, ClusterRole, RoleBinding, ClusterRoleBinding];

export const grantId = ({ kind, metadata }: KubeObject): string => `${kind} ${keyOf(metadata)}`;

export const grantLabels = ({ addon, cluster }: Installation): Record<string, string> => ({
  [ADDON_NAME_LABEL]: addon,
  [GRANTED_CLUSTER_LABEL]: cluster,
});

/** As the API server stores it, which is without empty lists. */
export const storedRule = (rule: PermissionRule): PolicyRule => ({
  ...Object.fromEntries(Object.entries(rule).filter(([, list]) => (list as string[] | undefined)?.length)),
  verbs: [...rule.verbs],
});

/** Each role comes before its binding. */
export function grantsFor(
  permissions: readonly HubPermission[],
  installation: Installation,
  driver: KubeClientDriver | undefined,
): Grant[] {
  const { addon, cluster } = installation;
  const apiGroup = Role.group;
  // The group stays under the token driver, so that a running agent keeps its rights until it has read its new Secret.
  const subjects = [
    { kind: "Group", apiGroup, name: addonGroup(cluster, addon) },
    ...(driver === "token" ? [{ kind: "ServiceAccount", namespace: cluster, name: addonAccountName(addon) }] : []),
  ];
  // Neither name can hold a colon, so no two installations share a prefix.
  const prefix = `spokewise:addon:${addon}:${cluster}`;
  const grants = new Map<string, Grant>();

  for (const permission of permissions) {
    const namespace = permission.clusterWide ? undefined : (permission.namespace ?? cluster);
    const grantOf = ({ apiVersion, kind }: Kind<Grant>, name: string): Grant => {
      const fresh = { apiVersion, kind, metadata: { namespace, name, labels: grantLabels(installation) } };
      if (!grants.has(grantId(fresh))) grants.set(grantId(fresh), fresh);
      return grants.get(grantId(fresh)) ?? fresh;
    };
    const bind = ({ kind }: Kind<Grant>, role: string, name = `${prefix}:${kind.toLowerCase()}:${role}`): void => {
      const binding = grantOf(namespace ? RoleBinding : ClusterRoleBinding, name);
      Object.assign(binding, { roleRef: { apiGroup, kind, name: role }, subjects });
    };

    const { rules = [], role, clusterRole } = sourceOf(permission);
    if (role) bind(Role, role);
    if (clusterRole) bind(ClusterRole, clusterRole);
    if (rules.length === 0) continue;
    const kind = namespace ? Role : ClusterRole;
    const own = grantOf(kind, prefix);
    own.rules = [...(own.rules ?? []), ...rules.map(storedRule)];
    bind(kind, prefix, prefix);
  }
  return [...grants.values()];
}

/** A permission has one of the three. */
export const sourceOf = (
  permission: HubPermission,
): { rules?: readonly PermissionRule[]; role?: string; clusterRole?: string } => permission;
