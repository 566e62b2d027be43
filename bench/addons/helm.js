import { helmChart } from "spokewise";

export default { name: "bench", deploymentConfig: true, manifests: helmChart(new URL("chart", import.meta.url)) };
