import { fork } from "node:child_process";
import { once } from "node:events";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { AddonManager, SpokewiseError } from "spokewise";
import { handleSignals } from "spokewise/agent";
import {
  AddOnSignalQueue,
  addonGroup,
  addonUser,
  allow,
  ManagedCluster,
  ManagedClusterAddOn,
  Namespace,
} from "@spokewise/api";
import { hubCrds } from "@spokewise/api/crds";
import { closeRuntime, createRuntime, installCrds, KubeClient, loadKubeconfig, systemClock } from "@spokewise/kube";
import { eventually, quietLogger, startConnectedCluster } from "@spokewise/sandbox";
import { spokewise } from "../../cli/test/command.js";
import { startRelay } from "../../kube/test/relay.js";
import { kubeconfigWith, startLeastManager } from "./least-manager.js";

const NAMES = "echo order retry crash poison expiry replicas outage full mine yours reborn cli".split(" ");
const addonNamed = (name) => ({
  name,
  health: "None",
  manifests: () => [],
  registration: { kubeClient: {} },
  signals: ["run", "other"],
});
const stopping = new AbortController();
const agents = [];
let hub, manager, withoutCrd;

const at = (name, namespace = "edge") => ({ namespace, name });
const queueOf = (name, cluster) => hub.client.get(AddOnSignalQueue, at(name, cluster));
const enable = (name, cluster) => hub.client.create(ManagedClusterAddOn, { metadata: at(name, cluster), spec: {} });
const agentKubeconfig = (name) =>
  hub.kubeconfigFor({ user: addonUser("edge", name), groups: [addonGroup("edge", name)] });
const send = (name, data, options) => manager.signal("edge", name, "run", data, options);
const ask = async (...args) => (await send(...args)).result();

// The hub has no garbage collector, so the manager must do all the cleaning up. At first it is like a stock hub.
beforeAll(async () => {
  const isOurs = ({ spec }) => spec.group === AddOnSignalQueue.group;
  hub = await startConnectedCluster({ name: "hub", controllers: false, crds: hubCrds().filter((crd) => !isOurs(crd)) });
  for (const name of ["edge", "core"]) {
    await hub.client.create(Namespace, { metadata: { name } });
    await hub.client.create(ManagedCluster, { metadata: { name }, spec: { hubAcceptsClient: true } });
  }
  manager = await startLeastManager(hub, NAMES.map(addonNamed));
  await Promise.all([...NAMES.map((name) => enable(name)), enable("mine", "core")]);
  withoutCrd = await send("echo").catch((error) => error);
  await eventually(() => expect(manager.warnings.length).toBeGreaterThanOrEqual(NAMES.length));
  await installCrds(hub, hubCrds().filter(isOurs));
  await Promise.all(NAMES.map((name) => eventually(() => queueOf(name))));
});
afterAll(async () => {
  stopping.abort();
  await Promise.all([...agents, manager?.stop()]);
  await hub?.stop();
});

/** Runs an agent with its addon's own rights. For one that is `hurried`, time passes 20 times as fast. */
async function serve(addon, handlers, { hurried, connection, ...options } = {}) {
  const start = Date.now();
  const fast = { now: () => start + (Date.now() - start) * 20, after: (ms, act) => systemClock.after(ms / 20, act) };
  const runtime = createRuntime(connection ?? loadKubeconfig({ kubeconfig: await agentKubeconfig(addon) }), {
    clock: hurried ? fast : systemClock,
    logger: quietLogger(),
  });
  const running = handleSignals(
    { ...runtime, clusterName: "edge" },
    { addon, handlers, signal: stopping.signal, ...options },
  );
  agents.push(running.finally(() => closeRuntime(runtime)));
}

async function crash(addon) {
  const env = { HUB_KUBECONFIG: await agentKubeconfig(addon), CLUSTER_NAME: "edge" };
  const [, signal] = await once(
    fork(new URL("signal-crasher.js", import.meta.url), [addon], { env, execArgv: [] }),
    "exit",
  );
  expect(signal).toBe("SIGKILL");
}

test("on a hub without the CRD the manager runs, and both it and a sender say what is missing", () => {
  expect(withoutCrd).toMatchObject({
    code: "KIND_NOT_SERVED",
    message: expect.stringMatching(/addonsignalqueues.yaml/),
  });
  const warned = manager.warnings.filter(({ msg }) => /no AddOnSignalQueue CRD/.test(msg));
  expect(warned.map(({ addon }) => addon).sort()).toEqual(NAMES.toSorted());
});

test.concurrent("the handler gets the data and the ID, and the sender gets its result", async () => {
  await serve("echo", { run: (data, { id, attempt }) => ({ data, id, attempt }), other: () => {} });
  for (const data of [{ text: "<é\u0000😀>", none: null, list: [null] }, null, 0, "", undefined]) {
    const sent = await send("echo", data);
    expect(await sent.result()).toEqual({ data, id: sent.id, attempt: 1 });
  }
  expect(await (await manager.signal("edge", "echo", "other")).result()).toBeUndefined();
});

test.concurrent("signals wait for an absent agent, and keep their order per port", async () => {
  const numbers = Array.from({ length: 20 }, (_, index) => index);
  const sent = await Promise.all(numbers.map((number) => send("order", number)));
  const unblocking = await manager.signal("edge", "order", "other");
  const seen = [];
  // The first signal ends only after a later one on another port, which therefore cannot be waiting behind it.
  const run = (number) => (number === 0 ? unblocking.result() : Promise.resolve()).then(() => seen.push(number));
  await serve("order", { run, other: () => {} });
  await sent.at(-1).result();
  expect(seen).toEqual(numbers);
});

test.concurrent("a handler that throws is tried again before the next signal, but not for ever", async () => {
  const calls = [];
  function run(data, { attempt }) {
    calls.push(`${data} ${attempt}`);
    if (data === "terminal") throw new SpokewiseError("BAD_PAGE", "no such page", { terminal: true });
    if (data === "always" || (data === "once" && attempt === 1)) throw new Error("disk full");
    return data === "wordy" ? "x".repeat(9000) : "done";
  }
  const sent = await Promise.all(["once", "always", "terminal", "wordy"].map((data) => send("retry", data)));
  await serve("retry", { run }, { hurried: true, maxAttempts: 3 });
  expect(
    await Promise.all(sent.map((each) => each.result().catch(({ code, message }) => `${code} ${message}`))),
  ).toEqual([
    "done",
    expect.stringMatching(/^SIGNAL_FAILED .* attempt 3: disk full/),
    expect.stringMatching(/^SIGNAL_FAILED .* attempt 1: no such page/),
    expect.stringMatching(/^SIGNAL_FAILED .* limit is 8192/),
  ]);
  expect(calls).toEqual(["once 1", "once 2", "always 1", "always 2", "always 3", "terminal 1", "wordy 1"]);
});

test.concurrent("a signal whose agent is killed is delivered again, with the same ID", async () => {
  const sent = await send("crash");
  await crash("crash");
  await serve("crash", { run: (_, { id, attempt }) => ({ id, attempt }) }, { hurried: true });
  expect(await sent.result()).toEqual({ id: sent.id, attempt: 2 });
});

test.concurrent("a signal that has killed its agent at every attempt fails, and the port goes on", async () => {
  const [deadly, next] = await Promise.all([send("poison"), send("poison")]);
  await crash("poison");
  await serve("poison", { run: () => "alive" }, { hurried: true, maxAttempts: 1 });
  await expect(deadly.result()).rejects.toThrow(/stopped while it was handling/);
  expect(await next.result()).toBe("alive");
});

test.concurrent("an expired signal is never handled, ends a handler that hangs, and is cleaned up", async () => {
  await expect(ask("expiry", "late", { lifetimeSeconds: 0.2 })).rejects.toMatchObject({ code: "SIGNAL_EXPIRED" });
  const seen = new Map();
  const run = (data, { signal }) => (seen.set(data, signal), data === "hang" ? new Promise(() => {}) : data);
  await serve("expiry", { run });
  const ready = await send("expiry", "ready");
  await ready.result();
  const [hanging, next] = await Promise.all([send("expiry", "hang", { lifetimeSeconds: 5 }), send("expiry", "next")]);
  await expect(hanging.result()).rejects.toMatchObject({ code: "SIGNAL_EXPIRED" });
  expect(await next.result()).toBe("next");
  expect([...seen.keys()]).toEqual(["ready", "hang", "next"]);
  expect(seen.get("hang").aborted).toBe(true);
  await eventually(async () => {
    const { spec, status } = await queueOf("expiry");
    expect(spec.signals.map(({ id }) => id)).toEqual([ready.id, next.id]);
    expect(Object.keys(status.deliveries).sort()).toEqual([ready.id, next.id].sort());
  });
});

test.concurrent("two replicas and two senders: each signal is handled once, in its sender's order", async () => {
  const seen = [];
  async function run(data, { id }) {
    // A handler that takes long keeps its claim by renewing it.
    if (seen.push(data) > 1) return;
    await eventually(async () => expect((await queueOf("replicas")).status.deliveries[id].renewals).toBeGreaterThan(0));
  }
  await Promise.all([serve("replicas", { run }), serve("replicas", { run })]);
  const senders = [manager, new AddonManager({ kubeconfig: hub.kubeconfig, logger: quietLogger() })];
  await Promise.all(
    senders.map(async (sender, side) => {
      let last;
      for (let index = 0; index < 5; index++) last = await sender.signal("edge", "replicas", "run", { side, index });
      await last.result();
    }),
  );
  for (const side of [0, 1])
    expect(seen.filter((each) => each.side === side).map(({ index }) => index)).toEqual([0, 1, 2, 3, 4]);
});

test.concurrent("a result outlasts a lost connection to the hub, without the handler running again", async () => {
  let [refusals, calls] = [0, 0];
  const relay = await startRelay(hub, (_, answer) => refusals > 0 && refusals-- && answer.writeHead(502).end());
  try {
    const run = () => ((refusals = 4), relay.cut(), ++calls);
    await serve("outage", { run }, { connection: relay.connection });
    expect(await ask("outage")).toBe(1);
    expect({ refusals, calls }).toEqual({ refusals: 0, calls: 1 });
  } finally {
    relay.close();
  }
});

test.concurrent("the fullest queue can be stored, refuses more, and makes room from the oldest results", async () => {
  const outcomes = await Promise.allSettled(Array.from({ length: 65 }, () => send("full", "<".repeat(4094))));
  expect(outcomes.map(({ reason }) => reason?.code)).toEqual([...Array(64).fill(undefined), "SIGNAL_QUEUE_FULL"]);
  const sent = outcomes.slice(0, 64).map(({ value }) => value);
  const result = Buffer.from(JSON.stringify("<".repeat(8190))).toString("base64");
  const largest = { outcome: "Succeeded", result, error: "<".repeat(500) };
  const status = { deliveries: Object.fromEntries(sent.map(({ id }) => [id, largest])) };
  await hub.client.patch(AddOnSignalQueue, at("full"), { status }, { subresource: "status" });

  await send("full");
  await expect(sent[0].result()).rejects.toMatchObject({ code: "SIGNAL_GONE" });
  expect(await sent[1].result()).toHaveLength(8190);
  const large = await Promise.allSettled(Array.from({ length: 9 }, () => send("full", "x".repeat(32_766))));
  expect(large.map(({ reason }) => reason?.code)).toEqual([...Array(8).fill(undefined), "SIGNAL_QUEUE_FULL"]);
});

test.concurrent("an agent sees only its own signals, and cannot send", async () => {
  const agent = new KubeClient(loadKubeconfig({ kubeconfig: await agentKubeconfig("mine") }));
  await eventually(() => agent.get(AddOnSignalQueue, at("mine")));
  const attempts = await Promise.allSettled([
    agent.get(AddOnSignalQueue, at("yours")),
    agent.get(AddOnSignalQueue, at("mine", "core")),
    agent.list(AddOnSignalQueue, { namespace: "edge" }),
    agent.list(AddOnSignalQueue, { name: "mine" }),
    agent.patch(AddOnSignalQueue, at("yours"), { status: {} }, { subresource: "status" }),
    agent.patch(AddOnSignalQueue, at("mine"), { spec: { signals: [] } }),
  ]);
  expect(attempts.map(({ reason }) => reason?.status)).toEqual(Array(6).fill(403));
});

test.concurrent("signals go with the addon, and one sent right after enabling it is kept", async () => {
  const before = await send("reborn");
  await hub.client.delete(ManagedClusterAddOn, at("reborn"));
  await expect(before.result()).rejects.toMatchObject({ code: "SIGNAL_GONE" });
  await expect(send("reborn")).rejects.toThrow(/not enabled there/);
  await enable("reborn");
  const after = await send("reborn");
  expect((await queueOf("reborn")).spec.signals.map(({ id }) => id)).toEqual([after.id]);
});

test.concurrent("a manager that serves one shard keeps the queues of its own clusters, as they come", async () => {
  const label = (name) => hub.client.patch(ManagedCluster, { name }, { metadata: { labels: { shard: "a" } } });
  await Promise.all([enable("sharded"), enable("sharded", "core"), label("edge")]);
  const shard = await startLeastManager(hub, [addonNamed("sharded")], { shardSelector: "shard=a" });
  try {
    await eventually(() => queueOf("sharded"));
    expect(await hub.client.list(AddOnSignalQueue, { name: "sharded" })).toHaveLength(1);
    await label("core");
    await eventually(() => queueOf("sharded", "core"));
  } finally {
    await shard.stop();
  }
});

const circular = {};
circular.self = circular;

test.concurrent.each([
  { fault: "a mistyped port", args: ["edge", "yours", "rum"], problem: /no port "rum". Did you mean "run"/ },
  { fault: "an unknown cluster", args: ["egde", "yours", "run"], problem: /not enabled there/ },
  { fault: "a name with a slash", args: ["edge/x", "yours", "run"], problem: /names of a cluster/ },
  { fault: "too much data", args: ["edge", "yours", "run", "é".repeat(16_384)], problem: /32770 bytes.*32768/ },
  { fault: "circular data", args: ["edge", "yours", "run", circular], problem: /JSON can hold/ },
  { fault: "no time to live", args: ["edge", "yours", "run", 1, { lifetimeSeconds: 0 }], problem: /lifetime/ },
])("$fault is refused, and nothing is queued", async ({ args, problem }) => {
  await expect(manager.signal(...args)).rejects.toThrow(problem);
  expect((await queueOf("yours")).spec.signals).toBeUndefined();
});

test.each([
  { change: { registration: undefined }, problem: /registration: { kubeClient: {} }/ },
  { change: { signals: ["two words"] }, problem: /list of ports/ },
  { change: { signals: "run" }, problem: /list of ports/ },
])("an addon with $change is refused", ({ change, problem }) => {
  expect(() => new AddonManager().addAgent({ ...addonNamed("bad"), ...change })).toThrow(problem);
});

test("`spokewise signal` prints the ID, or waits for the result, with rights to one queue alone", async () => {
  const { group, plural } = AddOnSignalQueue;
  const env = {
    KUBECONFIG: await kubeconfigWith(hub, [allow(group, [plural], ["get", "list", "watch", "patch"], ["cli"])]),
  };
  const signal = (...args) => spokewise(["signal", "edge", "cli", ...args], { env }).exited;
  await serve(
    "cli",
    { run: (data) => data, other: () => Promise.reject(new Error("\u001b[2Jno")) },
    { maxAttempts: 1 },
  );
  const [plain, waited, failed, malformed] = await Promise.all([
    signal("run", "--lifetime", "5m"),
    signal("run", "--data", '{"page": "home"}', "--wait"),
    signal("other", "--wait"),
    signal("run", "--data", "hunter2"),
  ]);
  expect((await queueOf("cli")).spec.signals.map(({ id }) => `${id}\n`)).toContain(plain.stdout);
  expect([waited.status, JSON.parse(waited.stdout)]).toEqual([0, { page: "home" }]);
  expect(failed).toMatchObject({ status: 1, stderr: expect.stringContaining("failed at attempt 1: \uFFFD[2Jno") });
  expect(malformed).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^error: --data is not JSON(?!.*hunter2)/),
  });
});
