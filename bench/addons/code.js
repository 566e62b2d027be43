import { workload } from "./workload.js";

export default {
  name: "bench",
  deploymentConfig: true,
  manifests: ({ cluster, values }) => workload("agent", values.version, cluster.metadata.name),
};
