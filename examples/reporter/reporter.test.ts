import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { connectToHub, keepLease } from "spokewise/agent";
import { ConfigMap, Lease, ManagedClusterAddOn, Namespace, Secret, ServiceAccount } from "spokewise/api";
import { managerComponent } from "@spokewise/addon";
import { findCondition, systemClock } from "@spokewise/kube";
import { eventually, quietLogger, startFleet } from "@spokewise/sandbox";
import reporter from "./addon.js";
import { runReporter } from "./agent.js";

const SECRET = { namespace: "reporter", name: "reporter-hub-kubeconfig" };
const ADDON = { namespace: "edge", name: "reporter" };
const dir = mkdtempSync(join(tmpdir(), "reporter-"));
const hubKubeconfig = join(dir, "kubeconfig");
const logger = quietLogger();
let fleet, hub, spoke;

/** Does what the kubelet does with a Secret. */
async function mount() {
  const secret = await eventually(() => spoke.client.get(Secret, SECRET));
  for (const [key, value] of Object.entries(secret.data)) writeFileSync(join(dir, key), value, "base64");
  return secret;
}

beforeAll(async () => {
  fleet = await startFleet({ spokes: ["edge"] });
  [hub, spoke] = [fleet.hub, fleet.spokes[0]];
  await fleet.run(managerComponent({ connection: hub.connection, addons: [reporter], leaderElection: false }));
  await hub.client.create(ManagedClusterAddOn, { metadata: ADDON, spec: {} });
  await mount();
});
afterAll(async () => {
  await fleet?.stop();
  rmSync(dir, { recursive: true });
});

test("the agent reports to the hub with the issued credentials, and its Lease makes the addon available", async () => {
  await eventually(async () => {
    expect(findCondition(await hub.client.get(ManagedClusterAddOn, ADDON), "ManifestApplied")?.status).toBe("True");
  });
  const kubeconfig = await spoke.kubeconfigFor({ user: "system:serviceaccount:reporter:reporter", groups: [] });
  const stopping = new AbortController();
  const running = runReporter(stopping.signal, { hubKubeconfig, kubeconfig, namespace: "reporter", logger });
  try {
    await spoke.client.create(Namespace, { metadata: { name: "fresh" } });
    await eventually(async () => {
      expect((await hub.client.get(ConfigMap, ADDON)).data.namespaces.split("\n")).toContain("fresh");
      expect(findCondition(await hub.client.get(ManagedClusterAddOn, ADDON), "Available")?.status).toBe("True");
    });
  } finally {
    stopping.abort();
    await running;
  }
});

test("a connection follows its Secret to a new certificate, and then to a token", async () => {
  let skippedMs = 0;
  const clock = { ...systemClock, now: () => Date.now() + skippedMs };
  const connection = connectToHub({ kubeconfig: hubKubeconfig, clock, logger });
  async function whoAmI() {
    skippedMs += 60_000;
    const path = "/apis/authentication.k8s.io/v1/selfsubjectreviews";
    return (await connection.client.request({ method: "POST", path, body: {} })).status.userInfo;
  }
  expect(connection.clusterName).toBe("edge");
  const first = await whoAmI();
  await spoke.client.delete(Secret, SECRET);
  await mount();
  const second = await whoAmI();
  expect(second.username).toBe(first.username);
  expect(second.extra).not.toEqual(first.extra);

  await hub.client.create(ServiceAccount, { metadata: { namespace: "edge", name: "other" } });
  const path = "/api/v1/namespaces/edge/serviceaccounts/other/token";
  writeFileSync(join(dir, "token"), (await hub.client.request({ method: "POST", path, body: {} })).status.token);
  const config = JSON.parse(Buffer.from((await mount()).data.kubeconfig, "base64").toString());
  config.users[0].user = { tokenFile: "token" };
  writeFileSync(hubKubeconfig, JSON.stringify(config));
  expect((await whoAmI()).username).toBe("system:serviceaccount:edge:other");
  connection.close();
});

test("a Lease is not renewed while a check fails, throws or hangs", async () => {
  const ref = { namespace: "default", name: "checked" };
  const seen = [];
  const outcomes = [() => false, () => Promise.reject(new Error("unwell")), () => new Promise(() => {})];
  async function check() {
    seen.push(await spoke.client.find(Lease, ref));
    return outcomes.shift()?.();
  }
  const stopping = new AbortController();
  const options = {
    addon: ref.name,
    namespace: ref.namespace,
    kubeconfig: spoke.kubeconfig,
    intervalSeconds: 1,
    logger,
  };
  const running = keepLease({ ...options, checks: [check], signal: stopping.signal });
  const { spec } = await eventually(() => spoke.client.get(Lease, ref));
  await eventually(async () => expect((await spoke.client.get(Lease, ref)).spec.renewTime).not.toBe(spec.renewTime));
  stopping.abort();
  await running;
  expect(seen.slice(0, 4)).toEqual([undefined, undefined, undefined, undefined]);
});
