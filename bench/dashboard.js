// The dashboard in a real browser, on a hub with five addons on each cluster.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { hubCrds } from "../dist/api/crds.js";
import { ManagedClusterAddOn } from "../dist/api/index.js";
import { startConnectedCluster } from "../dist/sandbox/index.js";
import { launchBrowser } from "../packages/dashboard/test/browser.js";
import { inParallel } from "../test/support/hub-objects.js";
import { SPOKEWISE } from "../test/support/processes.js";
import { median, seconds } from "./measure.js";
import { addCluster, condition, define, install } from "./sample-fleet.js";

const ADDONS = ["certificates", "ingress", "logs", "metrics", "policy"];
const CALM = "Nothing needs attention";
const WORK = "addon-logs-deploy-0";

const timed = async (action) => 1000 * (await seconds(action));
const spread = (name, values) => ({
  [`${name}, median ms`]: median(values),
  [`${name}, worst ms`]: Math.max(...values),
});

async function repeat(count, step) {
  const results = [];
  for (let index = 0; index < count; index++) results.push(await step(index));
  return results;
}

// Checked on every frame, since a locator's own polling backs off to half a second.
const shows = (page, text) =>
  page.waitForFunction((wanted) => globalThis.document.body.textContent.includes(wanted), text);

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

async function browse(browser, url, client) {
  const at = (path) => url.replace("/#", `${path}#`);
  const screens = { overview: ["/", CALM], matrix: ["/clusters", "cluster-1"], works: ["/works", WORK] };
  const figures = {};
  for (const [name, [path, text]] of Object.entries(screens)) {
    Object.assign(
      figures,
      spread(`first screen of ${name}`, await repeat(5, () => firstScreen(browser, at(path), text))),
    );
  }

  const page = await browser.newPage();
  await page.goto(at("/works")).then(() => shows(page, WORK));
  const frames = await scrollFrames(page);

  await page.goto(at("/")).then(() => shows(page, CALM));
  const changes = await repeat(10, async (index) => {
    const addon = await client.get(ManagedClusterAddOn, { namespace: "cluster-1", name: ADDONS[0] });
    const degrade = () =>
      client.setConditions(ManagedClusterAddOn, addon, [condition("Degraded", "True", `Fault ${index}.`)]);
    return timed(() => degrade().then(() => shows(page, `Fault ${index}.`)));
  });
  return { ...figures, ...spread("frame while scrolling", frames), ...spread("a change appears", changes) };
}

export async function dashboard(size) {
  const hub = await startConnectedCluster({ name: "hub", controllers: false, crds: hubCrds() });
  const { client } = hub;
  let server, browser, url;
  try {
    await inParallel(ADDONS, (name) => define(client, name));
    await inParallel(
      Array.from({ length: size }, (_, index) => `cluster-${index + 1}`),
      async (name) => {
        await addCluster(client, name);
        for (const addon of ADDONS) await install(client, name, addon);
      },
    );
    const args = [SPOKEWISE, "dashboard", "--kubeconfig", hub.kubeconfig, "--listen", "127.0.0.1:0"];
    server = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "ignore"] });
    const start = await seconds(async () => (url = String(await once(server.stdout, "data")).trim()));
    browser = await launchBrowser();
    return { "server start, s": start, ...(await browse(browser, url, client)) };
  } finally {
    server?.kill();
    await Promise.all([browser?.close(), hub.stop()]);
  }
}
