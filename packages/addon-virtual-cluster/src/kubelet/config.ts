import type { VirtualClusterSpec } from "../virtual-cluster.js";

export interface KubeletPorts {
  kubelet: number;
  webhook: number;
  dns: number;
}

/** What the operator tells a virtual kubelet, in its `config.yaml`. */
export interface KubeletConfig {
  clusterName: string;
  /** On the spoke. */
  clusterNamespace: string;
  /** The tenant's API server, its CA as PEM, and the token for it. */
  server: string;
  serverCa: string;
  token: string;
  version: string;
  ports: KubeletPorts;
  /** Those of Services on the spoke. */
  addresses: Record<"apiServer" | "kubelet" | "dns", string>;
  /** The spoke's account for the tenant's pods, which has no rights. */
  serviceAccountName: string;
  nodeSelector: Record<string, string>;
  limits: NonNullable<VirtualClusterSpec["limits"]>;
  storageClassName?: string;
}

export const DEFAULT_PODS = 110;
export const NODE_NAME = "virtual-kubelet";
export const CLUSTER_DOMAIN = "cluster.local";
