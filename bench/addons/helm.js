import { helmChart } from "spokewise";

export default {
  name: "bench",
  deploymentConfig: true,
  values: {},
  manifests: helmChart(new URL("chart", import.meta.url)),
};
