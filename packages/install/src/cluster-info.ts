import { ConfigMap } from "@spokewise/api";
import { KubeClient, parseYaml, type ConnectionConfig } from "@spokewise/kube";

/** What kubeadm and its like publish about a cluster, for anyone to read. Managed clusters seldom have it. */
export interface ClusterInfo {
  server: string;
  ca?: string;
}

const CLUSTER_INFO = { namespace: "kube-public", name: "cluster-info" };
const TIMEOUT_MS = 5000;

interface Published {
  clusters?: { cluster?: { server?: unknown; "certificate-authority-data"?: unknown } }[];
}

export async function readClusterInfo(client: KubeClient): Promise<ClusterInfo | undefined> {
  const { data } = await client.get(ConfigMap, CLUSTER_INFO, { timeoutMs: TIMEOUT_MS });
  // This is not loaded as a kubeconfig, which could name local files: it may come from a stranger.
  const [document] = parseYaml(data?.kubeconfig ?? "", "cluster-info");
  const { server, "certificate-authority-data": ca } =
    (document?.value as Published | undefined)?.clusters?.[0]?.cluster ?? {};
  if (typeof server !== "string") return undefined;
  return { server, ca: typeof ca === "string" ? Buffer.from(ca, "base64").toString() : undefined };
}

/** Asks a server for its CA, with no credentials and no trust in it. Only a pin can make the answer worth anything. */
export async function offeredCa({
  server,
  proxyUrl,
}: Pick<ConnectionConfig, "server" | "proxyUrl">): Promise<string | undefined> {
  const client = new KubeClient({ server, proxyUrl, insecureSkipTlsVerify: true, user: {} });
  return (await readClusterInfo(client).finally(() => client.close()))?.ca;
}
