// What the spoke itself enforces on a tenant, whatever the virtual kubelet does.
import { sumQuantities } from "@spokewise/api/public";
import { NetworkPolicy, ResourceQuota } from "../kinds.js";
import { DEFAULT_PODS } from "../kubelet/config.js";
import { PRIORITY_CLASS, safeName } from "../names.js";
import { modeOf, type VirtualCluster } from "../virtual-cluster.js";
import { API_PORT, storeSize } from "./control-plane.js";
import { ensure, type TenantConfig } from "./ensurer.js";
import { selectorOf } from "./pods.js";

const DEFAULT_SERVICES = 100;
/** The API server's, the kubelet's and that for DNS. */
const OWN_SERVICES = 3;
const OBJECTS = 2000;

/** The Pod Security Standard of the tenant's namespace. */
export const podSecurityOf = (cluster: VirtualCluster): string =>
  modeOf(cluster) === "virtual" || cluster.spec.hostNetwork ? "privileged" : "baseline";

function ensureQuotas(config: TenantConfig): Promise<unknown>[] {
  const { cluster } = config;
  const { cpu, memory, storage, pods = DEFAULT_PODS, services = DEFAULT_SERVICES } = cluster.spec.limits ?? {};
  const notOurs = { scopeName: "PriorityClass", operator: "NotIn", values: [PRIORITY_CLASS] };
  const objects = {
    services: services + OWN_SERVICES,
    // Each pod has one for its tokens.
    secrets: OBJECTS + pods,
    configmaps: OBJECTS,
    persistentvolumeclaims: OBJECTS,
    "requests.storage": storage === undefined ? undefined : sumQuantities([storage, storeSize(cluster)]),
  };
  return [
    ensure(config, ResourceQuota, safeName(cluster.metadata.name, "pods"), {
      spec: {
        hard: { pods, "limits.cpu": cpu, "limits.memory": memory },
        scopeSelector: { matchExpressions: [notOurs] },
      },
    }),
    ensure(config, ResourceQuota, safeName(cluster.metadata.name, "objects"), { spec: { hard: objects } }),
  ];
}

function ensureNetworkPolicies(config: TenantConfig): Promise<unknown>[] {
  const { cluster } = config;
  const policy = (suffix: string, spec: object): Promise<unknown> =>
    ensure(config, NetworkPolicy, safeName(cluster.metadata.name, suffix), { spec });
  // Link-local addresses are where clouds hand out the node's own credentials.
  const outside = [
    { namespaceSelector: {} },
    { ipBlock: { cidr: "0.0.0.0/0", except: ["169.254.0.0/16"] } },
    { ipBlock: { cidr: "::/0", except: ["fe80::/10", "fd00:ec2::/32"] } },
  ];
  return [
    policy("isolation", {
      podSelector: {},
      policyTypes: ["Ingress", "Egress"],
      ingress: [{ from: [{ podSelector: {} }] }],
      egress: [{ to: outside }],
    }),
    policy("api", {
      podSelector: { matchLabels: selectorOf(cluster, "server") },
      policyTypes: ["Ingress"],
      ingress: [{ ports: [{ protocol: "TCP", port: API_PORT }] }],
    }),
    // The kubelet needs the spoke's API server, and both modes its DNS, wherever those are.
    policy("workers", {
      podSelector: { matchLabels: selectorOf(cluster, "agent") },
      policyTypes: ["Egress"],
      egress:
        modeOf(cluster) === "shared" ? [{}] : [{ ports: ["UDP", "TCP"].map((protocol) => ({ protocol, port: 53 })) }],
    }),
  ];
}

export const ensureFences = (config: TenantConfig): Promise<unknown>[] => [
  ...ensureNetworkPolicies(config),
  ...(modeOf(config.cluster) === "shared" ? ensureQuotas(config) : []),
];
