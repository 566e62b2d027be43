import { once } from "node:events";
import { connect, createServer, type Server } from "node:net";
import { splice } from "@spokewise/addon-tunnel/pipes";
import { Node } from "@spokewise/api";
import type { RealCluster } from "./real-cluster.js";

export async function nodeAddressOf({ client }: RealCluster): Promise<string> {
  const [node] = await client.list(Node);
  return node?.status?.addresses?.find(({ type }) => type === "InternalIP")?.address ?? "";
}

/** Nothing is routed between the clusters' nodes, as behind NAT. Both reach this, which leads to the hub's node port. */
export async function startBalancer(hub: RealCluster, port: number): Promise<{ url: string; server: Server }> {
  const host = await nodeAddressOf(hub);
  const { hostname } = new URL(hub.address);
  const server = createServer({ allowHalfOpen: true }, (near) =>
    splice(near, connect({ host, port, allowHalfOpen: true })),
  );
  await once(server.listen(port, hostname), "listening");
  return { url: `https://${hostname}:${port}`, server };
}
