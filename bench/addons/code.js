import { workload } from "./workload.js";

export default {
  name: "bench",
  deploymentConfig: true,
  values: { schema: { type: "object", properties: { version: { type: "string" } } } },
  manifests: ({ cluster, values }) => workload("agent", values.version, cluster.metadata.name),
};
