// Clients for the users that registration tests act as. They impersonate, which needs no certificate for each.
import { BOOTSTRAP_GROUP, ClusterRole, ClusterRoleBinding, clusterSubject } from "@spokewise/api";
import { isConflict, KubeClient } from "@spokewise/kube";

export const connectionAs = ({ connection }, user, groups = []) => ({
  ...connection,
  user: { ...connection.user, impersonate: { user, groups } },
});

export const newcomer = (hub, user = "newcomer") => new KubeClient(connectionAs(hub, user, [BOOTSTRAP_GROUP]));

export function agentOf(hub, cluster) {
  const { commonName, organizations } = clusterSubject(cluster, "agent");
  return new KubeClient(connectionAs(hub, commonName, organizations));
}

/** The connection of a new user who has these rules everywhere, and no others. */
export async function userWith(hub, name, rules) {
  await hub.client.create(ClusterRole, { metadata: { name }, rules });
  await hub.client.create(ClusterRoleBinding, {
    metadata: { name },
    roleRef: { apiGroup: ClusterRole.group, kind: "ClusterRole", name },
    subjects: [{ kind: "User", name }],
  });
  return connectionAs(hub, name);
}

/** Repeats a read and write that lost a race with the hub. */
export async function despiteConflicts(write) {
  for (;;) {
    try {
      return await write();
    } catch (error) {
      if (!isConflict(error)) throw error;
    }
  }
}
