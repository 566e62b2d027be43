// A program that starts a cluster and never stops it. It throws when it reads anything on its input.
import { fileURLToPath } from "node:url";
import { createJiti } from "jiti";

const sourceOf = (workspace) => fileURLToPath(new URL(`../../${workspace}/src`, import.meta.url));
const alias = { "@spokewise/api": sourceOf("api"), "@spokewise/kube": sourceOf("kube") };
const { startCluster } = await createJiti(import.meta.url, { alias }).import("../src/index.ts");

process.stdin.on("data", () => {
  throw new Error("uncaught");
});
await startCluster({ name: "hosted" });
console.log("ready");
