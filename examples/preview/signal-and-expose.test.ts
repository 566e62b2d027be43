import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { AddonManager } from "spokewise";
import { Deployment, Ingress, Pod, Secret, Service } from "spokewise/api";
import { eventually, startTestFleet } from "spokewise/testing";
import { quietLogger } from "@spokewise/sandbox";
import preview from "./addon.js";
import { runPreview } from "./agent.js";

const namespace = "preview";
const dir = mkdtempSync(join(tmpdir(), "preview-"));
const logger = quietLogger();
let fleet, spoke, addon, sender, stopAgent;

/** The sandbox runs no containers, so this stands in for one: with the pod's name, Secret and rights. */
async function startAgent() {
  const secret = await eventually(() => spoke.client.get(Secret, { namespace, name: "preview-hub-kubeconfig" }));
  for (const [key, value] of Object.entries(secret.data)) writeFileSync(join(dir, key), value, "base64");
  process.env.POD_NAME = (await spoke.client.list(Pod, { namespace }))[0].metadata.name;
  const stopping = new AbortController();
  const running = runPreview(stopping.signal, {
    hubKubeconfig: join(dir, "kubeconfig"),
    kubeconfig: await spoke.kubeconfigFor("system:serviceaccount:preview:preview"),
    namespace,
    address: "127.0.0.1",
    logger,
  });
  stopAgent = () => (stopping.abort(), running);
}

const send = (data) => sender.signal("edge", "preview", "publish", data);
const publish = async (data) => (await send(data)).result();
const exposed = async () => [
  ...(await spoke.client.list(Ingress, { namespace })),
  ...(await spoke.client.list(Service, { namespace })),
];

beforeAll(async () => {
  fleet = await startTestFleet({ spokes: ["edge"] });
  spoke = fleet.spoke();
  sender = new AddonManager({ kubeconfig: fleet.hub.kubeconfig, logger });
  addon = await fleet.enable(preview, { values: { domain: "shops.test" } });
});
afterAll(async () => {
  await stopAgent?.();
  await fleet?.stop();
  rmSync(dir, { recursive: true });
});

test("a signal sent before the agent runs publishes a page, and its result is the host", async () => {
  const sent = await send({ name: "sale", text: "Half price" });
  await addon.waitFor("Available");
  await startAgent();
  expect(await sent.result()).toEqual({ hosts: ["sale-preview.edge.shops.test"] });
  const [, service] = await exposed();
  expect(await (await fetch(`http://127.0.0.1:${service.spec.ports[0].targetPort}`)).text()).toBe("Half price");
  await expect(publish("sale")).rejects.toThrow(/to publish a page/);
});

test("the exposure survives drift repair and a change of values", async () => {
  const before = await exposed();
  const ref = { namespace, name: "preview" };
  const runs = (image) =>
    eventually(async () =>
      expect((await spoke.client.get(Deployment, ref)).spec.template.spec.containers[0].image).toBe(image),
    );
  await spoke.client.patch(Deployment, ref, { metadata: { annotations: { "spokewise.io/expose-domain": "drifted" } } });
  await eventually(async () => {
    const { annotations } = (await spoke.client.get(Deployment, ref)).metadata;
    expect(annotations["spokewise.io/expose-domain"]).toBe("edge.shops.test");
  });
  await fleet.enable(preview, { values: { domain: "shops.test", image: "preview:2" } });
  await runs("preview:2");
  await eventually(async () => {
    const pods = await spoke.client.list(Pod, { namespace });
    expect(pods.map(({ spec }) => spec.containers[0].image)).toEqual(["preview:2"]);
  });
  expect(await exposed()).toEqual(before);
});

test("a new pod withdraws what the last one left, and removes a page on request", async () => {
  await stopAgent();
  await startAgent();
  await publish({ name: "news", text: "Open late" });
  expect((await exposed()).map(({ spec }) => spec.rules?.[0].host)).toEqual([
    "news-preview.edge.shops.test",
    undefined,
  ]);
  await publish({ name: "news" });
  expect(await exposed()).toEqual([]);
});

test("exposures go with their owner", async () => {
  await publish({ name: "last", text: "Bye" });
  expect(await exposed()).toHaveLength(2);
  await spoke.client.delete(Deployment, { namespace, name: "preview" });
  await eventually(async () => expect(await exposed()).toEqual([]));
});
