// The catalog and the Enable form that is built from it, in Chromium, over a hub with a real manager.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { ManagedCluster, ManagedClusterAddOn, Namespace, VALUES_ANNOTATION } from "@spokewise/api";
import { hubCrds } from "@spokewise/api/crds";
import { startDashboard } from "@spokewise/dashboard";
import { eventually, startConnectedCluster } from "@spokewise/sandbox";
import { startLeastManager } from "../../addon/test/least-manager.js";
import { tokenFor } from "./accounts.js";
import { launchBrowser } from "./browser.js";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
const MARKUP = "<img src=x> Keeps pages";
const listen = { host: "127.0.0.1", port: 0 };
const properties = {
  replicas: { type: "integer", minimum: 1, default: 1, description: "Pods on each cluster" },
  image: { type: "object", properties: { tag: { type: "string" }, pull: { enum: ["Always", "Never"] } } },
  "example.com/debug": { type: "boolean" },
  zones: { type: "array", items: { type: "string" } },
};
const cache = {
  name: "cache",
  version: "1.4.0",
  description: MARKUP,
  values: { schema: { type: "object", properties } },
  examples: { busy: { values: { replicas: 5, image: { pull: "Always" } } } },
  manifests: () => [],
};
let hub, manager, dashboard, browser, page;

const rowOf = (name) => page.getByRole("region", { name: "Catalog" }).getByRole("row", { name });

beforeAll(async () => {
  browser = await launchBrowser();
  hub = await startConnectedCluster({ name: "hub", controllers: false, crds: hubCrds() });
  await hub.client.create(Namespace, { metadata: { name: "edge" } });
  await hub.client.create(ManagedCluster, { metadata: { name: "edge" }, spec: { hubAcceptsClient: true } });
  manager = await startLeastManager(hub, [cache, { name: "plain", manifests: () => [] }]);
  dashboard = await startDashboard({ ...hub, listen });
  page = await browser.newPage();
  page.setDefaultTimeout(20_000);
  await page.goto(dashboard.url.replace("/#", "/addons#"));
});
afterAll(async () => {
  await Promise.all([browser?.close(), dashboard?.stop(), manager?.stop()]);
  await hub?.stop();
});

async function expectAccessible() {
  await page.evaluate(AXE);
  const { violations } = await page.evaluate("axe.run()");
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
}

test("the catalog lists each addon's version, description and examples, as text", async () => {
  await rowOf("cache").waitFor();
  expect(await rowOf("cache").getByRole("cell").allInnerTexts()).toEqual(["cache", "1.4.0", MARKUP, "busy", "Enable…"]);
  await expectAccessible();
});

test("the form has a field for each value, and stores what was filled in over the example", async () => {
  await rowOf("cache").getByRole("button").click();
  const form = page.getByRole("dialog");
  const submit = () => form.getByRole("button", { name: "Enable", exact: true }).click();
  const replicas = form.getByLabel(/^replicas/);
  expect(await replicas.getAttribute("placeholder")).toBe("1");
  await form.getByLabel("Start from an example").selectOption("busy");
  await eventually(async () => expect(await replicas.getAttribute("placeholder")).toBe("5"));
  await replicas.fill("0");
  expect(await replicas.evaluate((input) => input.validity.rangeUnderflow)).toBe(true);
  await replicas.fill("");
  await form.getByLabel("Clusters").fill("edge");
  await form.getByLabel("image.tag").fill("110");
  await form.getByLabel("example.com/debug").selectOption("false");
  await form.getByLabel("zones").fill("a, b");
  await submit();
  expect(await form.getByRole("alert").innerText()).toMatch(/zones is not JSON/);
  await expectAccessible();

  await form.getByLabel("zones").fill('["a", "b"]');
  await submit();
  await form.waitFor({ state: "detached" });
  const { metadata } = await hub.client.get(ManagedClusterAddOn, { namespace: "edge", name: "cache" });
  expect(JSON.parse(metadata.annotations[VALUES_ANNOTATION])).toEqual({
    replicas: 5,
    image: { pull: "Always", tag: "110" },
    "example.com/debug": false,
    zones: ["a", "b"],
  });
});

test("an addon that takes no values is asked for none", async () => {
  await rowOf("plain").getByRole("button").click();
  const form = page.getByRole("dialog");
  await form.getByLabel("Clusters").fill("edge");
  await form.getByText("Loading").waitFor({ state: "detached" });
  expect(await form.locator("label").count()).toBe(1);
  await form.getByRole("button", { name: "Enable", exact: true }).click();
  await form.waitFor({ state: "detached" });
  const { metadata } = await hub.client.get(ManagedClusterAddOn, { namespace: "edge", name: "plain" });
  expect(metadata.annotations).toBeUndefined();
});

test("on a shared dashboard, the catalog is read with the caller's own rights", async () => {
  const shared = await startDashboard({ ...hub, listen, behindProxy: true });
  try {
    const headers = { authorization: `Bearer ${await tokenFor(hub, "guest")}` };
    const answer = await (await fetch(`${shared.url}api/v1/catalog`, { headers })).json();
    expect(answer).toEqual({ items: [], unavailable: expect.stringMatching(/may not list/) });
  } finally {
    await shared.stop();
  }
});
