// `spokewise/virtual-cluster`: the kind, and the worker sides for an operator of your own.
export { webhookSecretName } from "./names.js";
export type { ResourceEnsurer, TenantConfig } from "./tenant/ensurer.js";
export { SharedAgent, type SharedAgentOptions } from "./tenant/shared-agent.js";
export { VirtualAgent, type VirtualAgentOptions } from "./tenant/virtual-agent.js";
export { VirtualCluster, type VirtualClusterSpec } from "./virtual-cluster.js";
