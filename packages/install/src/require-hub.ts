import { ManagedCluster, SpokewiseError } from "@spokewise/api";
import type { Session } from "./session.js";

/** On any other cluster a ManagedCluster would merely seem not to exist, which is a different answer. */
export async function requireAnyHub({ client }: Session): Promise<void> {
  if (await client.discovery.findKind(ManagedCluster.apiVersion, ManagedCluster.kind)) return;
  const message = `${client.config.server} is not a hub. Choose the hub with --context or --kubeconfig.`;
  throw new SpokewiseError("HUB_NOT_INSTALLED", message);
}
