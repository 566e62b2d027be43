import {
  ClusterRole,
  ClusterRoleBinding,
  Role,
  RoleBinding,
  ServiceAccount,
  type KubeObject,
  type ObjectRef,
  type PolicyRule,
} from "@spokewise/api";
import { installed } from "./object.js";

type Account = Required<ObjectRef>;

const binding = (account: Account, kind: string, name: string): Pick<RoleBinding, "roleRef" | "subjects"> => ({
  roleRef: { apiGroup: Role.group, kind, name },
  subjects: [{ kind: ServiceAccount.kind, ...account }],
});

export const bindEverywhere = (account: Account, role: string, name = role): ClusterRoleBinding =>
  installed(ClusterRoleBinding, { name }, binding(account, ClusterRole.kind, role));

export const grantIn = (namespace: string, account: Account, rules: readonly PolicyRule[]): KubeObject[] => [
  installed(Role, { ...account, namespace }, { rules: [...rules] }),
  installed(RoleBinding, { ...account, namespace }, binding(account, Role.kind, account.name)),
];

/** A service account with its rights across the cluster, and those in its own namespace. */
export const serviceAccount = (
  account: Account,
  rules: { everywhere: readonly PolicyRule[]; atHome: readonly PolicyRule[] },
): KubeObject[] => [
  installed(ServiceAccount, account, {}),
  installed(ClusterRole, { name: account.name }, { rules: [...rules.everywhere] }),
  bindEverywhere(account, account.name),
  ...grantIn(account.namespace, account, rules.atHome),
];
