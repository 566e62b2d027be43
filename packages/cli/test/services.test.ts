import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { HUB_NAMESPACE, Lease } from "@spokewise/api";
import { eventually, startConnectedCluster } from "@spokewise/sandbox";
import { freePort } from "../../control-plane/src/port.js";
import { scratchFolder } from "../../kube/test/scratch.js";
import { spokewise } from "./command.js";

const { dir, write } = scratchFolder();
let cluster;
afterAll(() => cluster?.stop());

test.each([
  { args: ["--version"], want: /^\d+\.\d+\.\d+\n$/ },
  { args: ["--help"], want: /dev.*hub.*agent.*manager/s },
  { args: ["hub", "--help"], want: /--install.*--no-leader-election.*--kubeconfig.*--listen/s },
  { args: ["help", "hub"], want: /Run the hub's controllers.*--install/s },
  { args: ["agent", "--version"], want: /^\d+\.\d+\.\d+\n$/ },
])("spokewise $args answers on stdout", async ({ args, want }) => {
  expect(await spokewise(args).exited).toEqual({ status: 0, stdout: expect.stringMatching(want), stderr: "" });
});

test.each([
  { args: ["hub"], want: /No kubeconfig found/ },
  { args: ["stauts"], want: /Did you mean status/ },
  { args: ["hub", "--instal"], want: /Did you mean --install/ },
  { args: ["agent"], want: /"cluster-name" is not set/ },
  { args: ["agent", "--cluster-name", "Edge_1"], want: /lower-case letters/ },
  { args: ["hub", "--config", "absent.yaml"], want: /settings file absent.yaml: it does not exist/ },
  { args: ["dev", "--clusters", "0"], want: /from 1 to 20/ },
])("spokewise $args is refused with the cause", async ({ args, want }) => {
  expect(await spokewise(args).exited).toEqual({ status: 1, stdout: "", stderr: expect.stringMatching(want) });
});

test("--print-config shows flags over variables over the file, and needs no cluster", async () => {
  write("hub.yaml", "install: true\nleader-election: true\nlog-level: warn\n");
  const args = ["hub", "--config", "hub.yaml", "--no-leader-election", "--print-config"];
  const { stdout } = await spokewise(args, { cwd: dir, env: { SPOKEWISE_LOG_LEVEL: "debug" } }).exited;
  expect(stdout.split("\n")).toEqual(
    expect.arrayContaining([
      "install: true # hub.yaml:1",
      "leader-election: false # --leader-election",
      "log-level: debug # SPOKEWISE_LOG_LEVEL",
    ]),
  );
});

test.each([["hub"], ["agent", "--cluster-name", "edge"], ["manager", "addon.ts"]].map((args) => ({ args })))(
  "spokewise $args records its settings in a private state folder",
  async ({ args }) => {
    const folder = join(dir, `state-of-${args[0]}`);
    await spokewise([...args, "--state-dir", folder, "--log-level", "warn"]).exited;
    const file = join(folder, `${args[0]}.yaml`);
    expect([folder, file].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
    expect(readFileSync(file, "utf8")).toContain("log-level: warn # --log-level\n");
  },
);

test("a service tunes the compiler on Node 20 alone, and no Node complains of the flag", async () => {
  // V8 derives this tag from its flags, and has no other way to read them.
  const probe = write(
    "probe.cjs",
    `const tag = require("node:v8").cachedDataVersionTag, before = tag();
     process.on("exit", () => console.log(tag() === before ? "untouched" : "tuned"));`,
  );
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(probe)}` };
  expect(await spokewise(["agent", "--cluster-name", "edge"], { env }).exited).toMatchObject({
    stdout: process.version.startsWith("v20.") ? "tuned\n" : "untouched\n",
    stderr: expect.stringMatching(/^.*No kubeconfig found.*\n$/),
  });
});

test("a hub that starts before its API server turns ready with it, and hands its lease over on SIGTERM", async () => {
  cluster = await startConnectedCluster({ name: "hub", controllers: false });
  await cluster.stopApiServer();
  const listen = `127.0.0.1:${await freePort()}`;
  const hub = spokewise(["hub", "--install", "--kubeconfig", cluster.kubeconfig, "--listen", listen]);
  const statusOf = async (path) => (await fetch(`http://${listen}/${path}`)).status;
  await hub.prints(/Check that the API server is running/);
  expect([await statusOf("healthz"), await statusOf("readyz")]).toEqual([200, 503]);

  await cluster.startApiServer();
  await eventually(async () => expect(await statusOf("readyz")).toBe(200), { timeoutMs: 60_000 });
  await hub.prints(/became the leader/);
  expect(await (await fetch(`http://${listen}/metrics`)).text()).toMatch(
    /spokewise_requests_total\{method="PATCH",code="201"\} \d+/,
  );

  hub.child.kill("SIGTERM");
  expect((await hub.exited).status).toBe(0);
  expect(
    (await cluster.client.get(Lease, { namespace: HUB_NAMESPACE, name: "spokewise-hub" })).spec.holderIdentity,
  ).toBe("");
});
