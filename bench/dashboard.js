// `node bench/dashboard.js [CLUSTERS]`: times the dashboard in a real browser, on a hub with five addons on each cluster.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { hubCrds } from "../dist/api/crds.js";
import { ManagedClusterAddOn } from "../dist/api/index.js";
import { startConnectedCluster } from "../dist/sandbox/index.js";
import { launchBrowser } from "../packages/dashboard/test/browser.js";
import { addCluster, condition, define, inParallel, install } from "./sample-fleet.js";

const size = Number(process.argv[2] ?? 2000);
const ADDONS = ["certificates", "ingress", "logs", "metrics", "policy"];
const names = Array.from({ length: size }, (_, index) => `cluster-${index + 1}`);
const summary = (values) => ({ median: Math.round(values.toSorted((a, b) => a - b)[values.length >> 1]), worst: Math.round(Math.max(...values)) });

async function timed(action) {
  const started = performance.now();
  await action();
  return performance.now() - started;
}

async function repeat(count, step) {
  const results = [];
  for (let index = 0; index < count; index++) results.push(await step(index));
  return summary(results);
}

// Checked on every frame, since a locator's own polling backs off to half a second.
const shows = (page, text) => page.waitForFunction((wanted) => globalThis.document.body.textContent.includes(wanted), text);

/** In a new profile, so that nothing is cached. */
async function firstScreen(browser, url, text) {
  const page = await browser.newPage();
  const ms = await timed(() => page.goto(url, { waitUntil: "commit" }).then(() => shows(page, text)));
  await page.close();
  return ms;
}

/** The time between frames while the page scrolls from top to bottom. */
const scrollFrames = (page) =>
  page.evaluate(async () => {
    const frame = () => new Promise(globalThis.requestAnimationFrame);
    const gaps = [];
    for (let [step, last] = [0, await frame()]; step < 120; step++) {
      globalThis.scrollBy(0, 30);
      const now = await frame();
      gaps.push(now - last);
      last = now;
    }
    return gaps;
  });

const hub = await startConnectedCluster({ name: "hub", controllers: false, crds: hubCrds() });
const { client } = hub;
let server, browser;
try {
  console.error(`Writing ${size} clusters and ${size * ADDONS.length} addons and works...`);
  await inParallel(ADDONS, (name) => define(client, name));
  await inParallel(names, async (name) => {
    await addCluster(client, name);
    for (const addon of ADDONS) await install(client, name, addon);
  });

  const args = [fileURLToPath(new URL("../bin/spokewise.js", import.meta.url)), "dashboard", "--kubeconfig", hub.kubeconfig, "--listen", "127.0.0.1:0"];
  server = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
  let url;
  const startMs = Math.round(await timed(async () => (url = String(await once(server.stdout, "data")).trim())));
  const at = (path) => url.replace("/#", `${path}#`);

  browser = await launchBrowser();
  const firstScreenMs = {
    overview: await repeat(5, () => firstScreen(browser, at("/"), "Nothing needs attention")),
    matrix: await repeat(5, () => firstScreen(browser, at("/clusters"), "cluster-1")),
    works: await repeat(5, () => firstScreen(browser, at("/works"), "addon-logs-deploy-0")),
  };

  const page = await browser.newPage();
  await page.goto(at("/works")).then(() => shows(page, "addon-logs-deploy-0"));
  const frameMs = summary(await scrollFrames(page));

  await page.goto(at("/")).then(() => shows(page, "Nothing needs attention"));
  const changeMs = await repeat(10, async (index) => {
    const addon = await client.get(ManagedClusterAddOn, { namespace: names[0], name: ADDONS[0] });
    const degrade = () => client.setConditions(ManagedClusterAddOn, addon, [condition("Degraded", "True", `Fault ${index}.`)]);
    return timed(() => degrade().then(() => shows(page, `Fault ${index}.`)));
  });
  console.log(JSON.stringify({ clusters: size, works: size * ADDONS.length, startMs, firstScreenMs, frameMs, changeMs }, null, 2));
} finally {
  server?.kill();
  await Promise.all([browser?.close(), hub.stop()]);
}
