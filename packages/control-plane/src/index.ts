export { ensurePrograms } from "@spokewise/kube/programs/index";
export { type ClusterOptions, type LocalCluster, startCluster } from "./cluster.js";
export type { ClusterUser } from "./credentials.js";
