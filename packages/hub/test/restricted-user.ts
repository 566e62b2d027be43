import { ClusterRole, ClusterRoleBinding, HUB_NAMESPACE, Role, RoleBinding, type PolicyRule } from "@spokewise/api";
import { loadKubeconfig } from "@spokewise/kube";
import type { ConnectedCluster } from "@spokewise/sandbox";

/** A connection with only these rights, so that a test also shows that the rights which we install are enough. */
export async function restrictedUser(
  cluster: ConnectedCluster,
  name: string,
  rules: readonly PolicyRule[],
  inHubNamespace: readonly PolicyRule[] = [],
) {
  const { client } = cluster;
  const binding = (kind: string) => ({
    roleRef: { apiGroup: Role.group, kind, name },
    subjects: [{ kind: "User", name }],
  });
  await client.create(ClusterRole, { metadata: { name }, rules: [...rules] });
  await client.create(ClusterRoleBinding, { metadata: { name }, ...binding("ClusterRole") });
  if (inHubNamespace.length > 0) {
    const metadata = { namespace: HUB_NAMESPACE, name };
    await client.create(Role, { metadata, rules: [...inHubNamespace] });
    await client.create(RoleBinding, { metadata, ...binding("Role") });
  }
  return loadKubeconfig({ kubeconfig: await cluster.kubeconfigFor({ user: name }) });
}
