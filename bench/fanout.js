// The hub installs one addon on every cluster, and then upgrades it. Each step ends when the last work is written.
import { fileURLToPath } from "node:url";
import { AddOnDeploymentConfig, AddOnTemplate, ManifestWork, Placement } from "../dist/api/index.js";
import { eventually, startConnectedCluster } from "../dist/sandbox/index.js";
import {
  configReference,
  EVERYWHERE,
  inParallel,
  installEverywhere,
  placeEverywhere,
  publishTemplate,
  registerCluster,
} from "../test/support/hub-objects.js";
import { workload } from "./addons/workload.js";
import { runSpokewise } from "./contenders.js";
import { quiet, requestsTo, secondsUntil, usageOf } from "./measure.js";

async function template(client, name) {
  await publishTemplate(client, "bench", name, workload("agent", name, "{{CLUSTER_NAME}}"));
  return configReference(AddOnTemplate, { name });
}

async function variables(client, name) {
  const metadata = { namespace: "default", name };
  await client.create(AddOnDeploymentConfig, {
    metadata,
    spec: { customizedVariables: [{ name: "version", value: name }] },
  });
  return configReference(AddOnDeploymentConfig, metadata);
}

/** With `addon`, a manager runs that file of addons/. Otherwise the addon is a template, which the hub renders. */
export async function fanout(contender, size, addon) {
  const hub = await startConnectedCluster({ name: "hub", controllers: false });
  const { client } = hub;
  const programs = [];
  try {
    programs.push(...(await contender.hub(hub)));
    if (addon)
      programs.push(
        await runSpokewise(hub, ["manager", fileURLToPath(new URL(`addons/${addon}.js`, import.meta.url))]),
      );
    await hub.startControllers();
    await inParallel(
      Array.from({ length: size }, (_, index) => `cluster-${index}`),
      (name) => registerCluster(client, name),
      8,
    );
    await placeEverywhere(client);
    const placed = async () => (await client.get(Placement, EVERYWHERE)).status?.numberOfSelectedClusters === size;
    await eventually(async () => (await placed()) || Promise.reject(new Error("Not placed.")), { timeoutMs: 600_000 });
    const configs = {
      v1: await (addon ? variables : template)(client, "v1"),
      v2: await (addon ? variables : template)(client, "v2"),
    };
    await quiet(hub);

    async function roll(version) {
      const done = ({ spec }) => JSON.stringify(spec).includes(`agent:${version}`);
      const taken = await secondsUntil(hub, ManifestWork, { count: size, done }, () =>
        installEverywhere(client, "bench", [configs[version]]),
      );
      await quiet(hub);
      return taken;
    }
    const [cpu, requests] = [usageOf(programs, "cpuSeconds"), await requestsTo(hub)];
    return {
      "install, s": await roll("v1"),
      "upgrade, s": await roll("v2"),
      "requests per cluster": ((await requestsTo(hub)) - requests) / size,
      "CPU, s": usageOf(programs, "cpuSeconds") - cpu,
      "peak memory, MiB": usageOf(programs, "peakMiB"),
    };
  } finally {
    await Promise.all([...programs.map((each) => each.kill()), hub.stop()]);
  }
}
