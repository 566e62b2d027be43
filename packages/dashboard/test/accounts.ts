import { ClusterRole, ClusterRoleBinding, Role, RoleBinding, ServiceAccount } from "@spokewise/api";

/** The token of a new account. `grants` holds its rules by namespace, and those under `cluster` apply everywhere. */
export async function tokenFor({ client }, name, grants = {}) {
  const account = { namespace: "default", name };
  await client.create(ServiceAccount, { metadata: account });
  for (const [scope, rules] of Object.entries(grants)) {
    const [role, binding, metadata] =
      scope === "cluster"
        ? [ClusterRole, ClusterRoleBinding, { name }]
        : [Role, RoleBinding, { namespace: scope, name }];
    await client.create(role, { metadata, rules });
    await client.create(binding, {
      metadata,
      roleRef: { apiGroup: role.group, kind: role.kind, name },
      subjects: [{ kind: "ServiceAccount", ...account }],
    });
  }
  const path = `/api/v1/namespaces/default/serviceaccounts/${name}/token`;
  return (await client.request({ method: "POST", path, body: { spec: {} } })).status.token;
}
