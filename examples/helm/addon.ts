import { defineAddon, helmChart } from "spokewise";

export default defineAddon({
  name: "status-page",
  description: "Serves a page that says which cluster you have reached.",
  namespace: "status-page",
  // Node placement, image mirrors, a proxy and resources then reach both workloads, with nothing in the chart for them.
  deploymentConfig: true,
  values: {
    schema: {
      type: "object",
      properties: {
        replicas: { type: "integer", minimum: 1, maximum: 10, default: 1 },
        message: { type: "string", maxLength: 200, default: "All is well." },
        region: { type: "string", default: "unknown" },
      },
    },
    defaults: ({ cluster }) => ({ region: cluster.metadata.labels?.region }),
  },
  manifests: helmChart(new URL("chart", import.meta.url)),
});
