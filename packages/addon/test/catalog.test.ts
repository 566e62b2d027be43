import { afterAll, beforeAll, expect, test } from "@jest/globals";
import {
  AddOnCatalogEntry,
  ClusterManagementAddOn,
  ManagedCluster,
  ManagedClusterAddOn,
  ManifestWork,
  Namespace,
  VALUES_ANNOTATION,
} from "@spokewise/api";
import { hubCrds } from "@spokewise/api/crds";
import { catalogItemOf, listCatalog } from "@spokewise/fleet/catalog/read";
import { installCrds } from "@spokewise/kube";
import { eventually, startConnectedCluster } from "@spokewise/sandbox";
import { spokewise } from "../../cli/test/command.js";
import { startLeastManager } from "./least-manager.js";

const schema = {
  type: "object",
  properties: {
    replicas: { type: "integer", default: 1, description: "Pods on each cluster" },
    log: { type: "object", properties: { level: { enum: ["info", "debug"] } } },
  },
};
const addon = (name, version, more) => ({
  name,
  version,
  description: `Version ${version}`,
  health: "None",
  values: { schema, defaults: { token: "hunter2" } },
  examples: { busy: { description: `Of ${version}`, values: { replicas: 5, log: { level: "debug" } } } },
  manifests: ({ values }) => [
    {
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { namespace: "default", name },
      data: { replicas: `${values.replicas}` },
    },
  ],
  ...more,
});
const isOurs = ({ spec }) => spec.group === AddOnCatalogEntry.group;
const managers = [];
let hub;

// Its first test finds it like a stock hub, and then adds the catalog.
beforeAll(async () => {
  hub = await startConnectedCluster({ name: "hub", controllers: false, crds: hubCrds().filter((crd) => !isOurs(crd)) });
  await hub.client.create(Namespace, { metadata: { name: "edge" } });
  await hub.client.create(ManagedCluster, { metadata: { name: "edge" }, spec: { hubAcceptsClient: true } });
});
afterAll(async () => {
  await Promise.all(managers.map((manager) => manager.stop()));
  await hub?.stop();
});

async function manage(agent) {
  const manager = await startLeastManager(hub, [agent]);
  managers.push(manager);
  return manager;
}

/** Runs a manager until it has published. */
async function publish(agent) {
  const manager = await manage(agent);
  await eventually(async () => {
    const { version, description } = agent;
    expect(await catalogItemOf(hub.client, agent.name)).toMatchObject({ version, description });
  });
  await manager.stop();
  return { ...(await hub.client.get(AddOnCatalogEntry, { name: agent.name })), warnings: manager.warnings };
}

const worksOf = async (name) =>
  (await hub.client.list(ManifestWork)).filter(({ metadata }) => metadata.name.includes(name));
const run = (...args) => spokewise(args, { env: { KUBECONFIG: hub.kubeconfig } }).exited;

test("on a hub with none of our kinds, an addon is delivered without a warning", async () => {
  const manager = await manage(addon("stock", "1.0.0"));
  await hub.client.create(ManagedClusterAddOn, { metadata: { namespace: "edge", name: "stock" }, spec: {} });
  await eventually(async () => expect(await worksOf("stock")).toHaveLength(1));
  await manager.stop();
  expect(manager.warnings).toEqual([]);
  await expect(listCatalog(hub.client)).rejects.toThrow(/has no catalog.*addoncatalogentries.yaml/);
  await installCrds(hub, hubCrds().filter(isOurs));
});

test("a manager publishes its addon, without invalid examples or private defaults, and enables nothing", async () => {
  const good = addon("cache", "1.0.0+build.7");
  const { metadata, spec, warnings } = await publish({
    ...good,
    examples: { ...good.examples, bad: { values: { replicas: "many" } } },
  });
  expect(await catalogItemOf(hub.client, "cache")).toMatchObject({
    valuesSchema: schema,
    examples: [{ name: "busy", ...good.examples.busy }],
  });
  expect(warnings.map(({ problem }) => problem)).toEqual([
    expect.stringMatching(/"bad" is left out.*replicas.*integer/),
  ]);
  expect(JSON.stringify(spec)).not.toContain("hunter2");
  const definition = await hub.client.get(ClusterManagementAddOn, { name: "cache" });
  expect(metadata.ownerReferences).toMatchObject([{ kind: definition.kind, uid: definition.metadata.uid }]);
  expect(await hub.client.list(ManagedClusterAddOn, { name: "cache" })).toEqual([]);
});

test("an entry follows the code, older versions are removed, and an old replica removes no newer one", async () => {
  await publish(addon("aging", "1.9.0"));
  const edited = await publish(addon("aging", "1.9.0", { description: "Edited" }));
  expect(edited.spec.releases).toMatchObject([{ description: "Edited" }]);
  const upgraded = await publish(addon("aging", "1.10.0"));
  expect(upgraded.spec.releases).toMatchObject([{ version: "1.10.0", examples: [{ description: "Of 1.10.0" }] }]);
  const restarted = await publish(addon("aging", "1.9.0"));
  expect(restarted.spec.releases).toEqual([expect.objectContaining({ version: "1.9.0" }), ...upgraded.spec.releases]);
  expect((await catalogItemOf(hub.client, "aging")).newerVersions).toEqual(["1.10.0"]);
});

test("`spokewise catalog` lists the addons, and shows one's values and examples", async () => {
  await publish(addon("shown", "2.0.0", { description: "Two\nlines \u001b[2J" }));
  const [list, one, json, mistyped] = await Promise.all([
    run("catalog"),
    run("catalog", "shown"),
    run("catalog", "-o", "json"),
    run("catalog", "showm"),
  ]);
  expect(list.stdout).toMatch(/^shown +2\.0\.0 +busy +Two lines \uFFFD\[2J$/m);
  expect(one.stdout).toMatch(/^replicas +integer +1 +Pods on each cluster\nlog\.level +"info"\|"debug" +-$/m);
  expect(one.stdout).toMatch(/^busy +{"replicas":5,"log":{"level":"debug"}} +Of 2\.0\.0$/m);
  expect(JSON.parse(json.stdout).items).toContainEqual(
    expect.objectContaining({ name: "shown", valuesSchema: schema }),
  );
  expect(mistyped).toMatchObject({ status: 1, stderr: expect.stringContaining('Did you mean "shown"?') });
});

test("`addon enable --example` copies the example's values, under any --set", async () => {
  await publish(addon("chosen", "1.0.0"));
  const ref = { namespace: "edge", name: "chosen" };
  const enable = (...flags) => run("addon", "enable", "chosen", "--cluster", "edge", ...flags);
  expect(await enable("--example", "bussy")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Did you mean "busy"?'),
  });
  expect(await hub.client.find(ManagedClusterAddOn, ref)).toBeUndefined();

  expect(await enable("--example", "busy", "--set", "log.level=info")).toMatchObject({ status: 0 });
  const { annotations } = (await hub.client.get(ManagedClusterAddOn, ref)).metadata;
  expect(JSON.parse(annotations[VALUES_ANNOTATION])).toEqual({ replicas: 5, log: { level: "info" } });
  await manage(addon("chosen", "1.0.0"));
  await eventually(async () => {
    expect((await worksOf("chosen"))[0].spec.workload.manifests[0].data).toEqual({ replicas: "5" });
  });
});
