import { afterAll, afterEach, beforeAll, describe, expect, test } from "@jest/globals";
import { ConfigMap, defineKind, Lease, Namespace } from "@spokewise/api";
import {
  closeRuntime,
  createRuntime,
  Informer,
  keysOf,
  runControllers,
  whenAborted,
  whileLeader,
} from "@spokewise/kube";
import { eventually, quietLogger, startConnectedCluster } from "@spokewise/sandbox";
import { startRelay } from "./relay.js";

let cluster;
const cleanups = [];
beforeAll(async () => void (cluster = await startConnectedCluster({ name: "watching", controllers: false })));
afterEach(() => cleanups.splice(0).forEach((cleanup) => cleanup()));
afterAll(() => cluster?.stop());

const put = (namespace, name, value = "one", labels = {}) =>
  cluster.client.apply(ConfigMap, { metadata: { namespace, name, labels }, data: { value } });
const contents = (informer) =>
  Object.fromEntries(informer.list().map(({ metadata, data }) => [metadata.name, data.value]));

/** A runtime whose requests pass a relay, which can hold them back or refuse them. */
async function connect(namespace) {
  await cluster.client.apply(Namespace, { metadata: { name: namespace } });
  const link = { intercept: () => false };
  const relay = await startRelay(cluster, (request, answer) => link.intercept(request, answer));
  const runtime = createRuntime(relay.connection, { logger: quietLogger() });
  cleanups.push(() => (closeRuntime(runtime), relay.close()));
  return { runtime, relay, link };
}
const isWatch = (text) => text.includes("watch=true");

describe("informers", () => {
  test("one list of several pages and one watch serve every user", async () => {
    const { runtime, relay } = await connect("paged");
    await Promise.all(Array.from({ length: 520 }, (_, index) => put("paged", `m${index}`, index % 2 ? "odd" : "even")));
    const maps = runtime.informers.of(ConfigMap, { namespace: "paged" });
    expect(runtime.informers.of(ConfigMap, { namespace: "paged" })).toBe(maps);
    await runtime.informers.start();
    const byValue = maps.index("value", ({ data }) => [data.value]);
    expect([byValue.count("odd"), maps.list("paged").length]).toEqual([260, 520]);
    await put("paged", "m0", "odd");
    await eventually(() => expect(byValue.count("odd")).toBe(261));
    expect(relay.seen.map(isWatch)).toEqual([false, false, true]);
    expect(maps.list()[0].metadata.managedFields).toBeUndefined();
  });

  test("our own write is in the cache before the watch brings it, if the selector takes it", async () => {
    const { runtime, link } = await connect("own");
    link.intercept = ({ url }) => isWatch(url);
    const maps = runtime.informers.of(ConfigMap, { namespace: "own", labelSelector: { matchLabels: { ours: "yes" } } });
    await runtime.informers.start();
    for (const ours of ["yes", "no"])
      await runtime.client.create(ConfigMap, {
        metadata: { namespace: "own", name: ours, labels: { ours } },
        data: { value: "one" },
      });
    expect(contents(maps)).toEqual({ yes: "one" });
  });

  test("a connection that goes silent is replaced", async () => {
    const { runtime, link } = await connect("silent");
    let silenced = 0;
    link.intercept = ({ url }, answer) => isWatch(url) && silenced++ === 0 && (answer.flushHeaders(), true);
    const maps = new Informer(runtime, ConfigMap, { namespace: "silent", watchSeconds: 1 });
    cleanups.push(() => maps.stop());
    maps.start();
    await maps.whenSynced();
    await put("silent", "a");
    await eventually(() => expect(contents(maps)).toEqual({ a: "one" }));
  });

  test("after an outage that outlasts the watch history, one relist brings each missed change", async () => {
    const { runtime, link, relay } = await connect("expired");
    await Promise.all(["kept", "edited", "deleted"].map((name) => put("expired", name)));
    const maps = runtime.informers.of(ConfigMap, { namespace: "expired" });
    await runtime.informers.start();
    const seen = [];
    maps.changes$.subscribe(({ type, object }) => seen.push(`${type} ${object.metadata.name}`));
    expect(seen.splice(0)).toHaveLength(3);

    link.intercept = (_, answer) => answer.writeHead(503).end();
    relay.cut();
    await put("expired", "edited", "two");
    await cluster.client.delete(ConfigMap, { namespace: "expired", name: "deleted" });
    await cluster.expireWatchHistory();
    expect(contents(maps)).toEqual({ kept: "one", edited: "one", deleted: "one" });
    expect(relay.seen.length).toBeLessThan(30);
    relay.seen.length = 0;
    link.intercept = () => false;

    await eventually(() => expect(seen.sort()).toEqual(["deleted deleted", "updated edited"]));
    expect(relay.seen.filter((request) => !isWatch(request))).toHaveLength(1);
  });

  test("a kind that is not served fails the start with the remedy", async () => {
    const { runtime } = await connect("ghosts");
    runtime.informers.of(
      defineKind({ apiVersion: "example.test/v1", kind: "Ghost", plural: "ghosts", namespaced: false }),
    );
    await expect(runtime.informers.start()).rejects.toThrow(/does not serve Ghost.*CRDs are installed/);
  });
});

test("a controller retries a failure, and finishes its work in flight when stopped", async () => {
  const { runtime } = await connect("controlled");
  await put("controlled", "a");
  const stop = new AbortController();
  const runs = [];
  const controller = {
    name: "copier",
    keys$: keysOf(runtime.informers.of(ConfigMap, { namespace: "controlled", name: "a" })),
    async reconcile(key, { signal }) {
      if (runs.push(key) < 3) throw new Error("not yet");
      stop.abort();
      await runtime.client.create(ConfigMap, { metadata: { namespace: "controlled", name: "copy" } }, { signal });
    },
  };
  await runtime.informers.start();
  await runControllers(runtime, [controller], stop.signal);
  expect(runs).toEqual(Array(3).fill("controlled/a"));
  expect(await cluster.client.find(ConfigMap, { namespace: "controlled", name: "copy" })).toBeDefined();
});

test("one candidate leads at a time: through a partition, and a hand-over", async () => {
  const lease = { namespace: "election", name: "leader" };
  const log = [];
  async function stand(name) {
    const [connection, stop] = [await connect("election"), new AbortController()];
    const done = whileLeader(connection.runtime, { lease, signal: stop.signal, leaseSeconds: 4 }, async (signal) => {
      log.push(`${name} leads`);
      await whenAborted(signal);
      log.push(`${name} stops`);
    });
    cleanups.push(() => stop.abort());
    return { ...connection, resign: () => (stop.abort(), done) };
  }
  const first = await stand("first");
  await eventually(() => expect(log).toEqual(["first leads"]));
  const second = await stand("second");
  first.link.intercept = () => true;
  await eventually(() => expect(log).toEqual(["first leads", "first stops", "second leads"]));
  await second.resign();
  expect((await cluster.client.get(Lease, lease)).spec.holderIdentity).toBe("");
  first.link.intercept = () => false;
  await eventually(() => expect(log.slice(3)).toEqual(["second stops", "first leads"]));
  await first.resign();
});
