import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterEach, beforeEach, expect, test } from "@jest/globals";
import { eventually } from "@spokewise/sandbox/eventually";
import { ensurePrograms, startCluster } from "../src/index.js";

const real = await ensurePrograms(["etcd", "kube-apiserver", "kube-controller-manager"]);
const NEVER_READY = { "kube-apiserver": "exec sleep 600" };
let assets;

beforeEach(() => void (assets = mkdtempSync(join(tmpdir(), "lifecycle-"))));
afterEach(() => rmSync(assets, { recursive: true }));

/** An environment whose programs note down their process and folder, run `scripts`, and then become the real ones. */
function environment(scripts = {}) {
  writeFileSync(join(assets, "started"), "");
  for (const [name, path] of Object.entries(real)) {
    const note = `echo "${name} $$ $PWD" >> "$KUBEBUILDER_ASSETS/started"`;
    writeFileSync(join(assets, name), `#!/bin/sh\n${note}\n${scripts[name] ?? ""}\nexec "${path}" "$@"`, {
      mode: 0o755,
    });
  }
  return { ...process.env, KUBEBUILDER_ASSETS: assets };
}

function started() {
  const lines = readFileSync(join(assets, "started"), "utf8").matchAll(/^(\S+) (\d+) (.+)$/gm);
  return [...lines].map(([, name, pid, dir]) => ({ name, pid: Number(pid), dir }));
}

function isRunning(pid) {
  try {
    process.kill(pid, 0);
    // A container often has nothing that reaps orphans.
    return process.platform !== "linux" || !readFileSync(`/proc/${pid}/stat`, "utf8").includes(") Z ");
  } catch {
    return false;
  }
}

const leftovers = () => started().filter(({ pid, dir }) => isRunning(pid) || existsSync(dir));

function startHost(env) {
  const script = fileURLToPath(new URL("host.js", import.meta.url));
  return spawn(process.execPath, [script], { env, detached: true, stdio: ["pipe", "pipe", "ignore"] });
}

test.each([
  { event: "Ctrl-C", cause: (host) => process.kill(-host.pid, "SIGINT"), exit: [null, "SIGINT"] },
  { event: "SIGTERM", cause: (host) => host.kill("SIGTERM"), exit: [null, "SIGTERM"] },
  { event: "an uncaught exception", cause: (host) => host.stdin.write("\n"), exit: [1, null] },
])("$event ends the host as usual, and leaves nothing of a starting cluster", async ({ cause, exit }) => {
  const host = startHost(environment(NEVER_READY));
  await eventually(() => expect(leftovers()).toHaveLength(2));
  cause(host);
  expect(await once(host, "exit")).toEqual(exit);
  await eventually(() => expect(leftovers()).toEqual([]));
});

test("SIGKILL of the host leaves nothing of a running cluster", async () => {
  const host = startHost(environment());
  await once(host.stdout, "data");
  expect(leftovers()).toHaveLength(3);
  host.kill("SIGKILL");
  await eventually(() => expect(leftovers()).toEqual([]));
});

test("an abort during the start rejects with its reason, and leaves nothing", async () => {
  const abort = new AbortController();
  const starting = startCluster({ name: "aborted", env: environment(NEVER_READY), signal: abort.signal });
  await eventually(() => expect(leftovers()).toHaveLength(2));
  abort.abort("enough");
  await expect(starting).rejects.toBe("enough");
  expect(leftovers()).toEqual([]);
});

test.each([
  { name: "etcd", scripts: { etcd: "echo disk full; exit 3" }, log: "disk full" },
  { name: "etcd", scripts: { ...NEVER_READY, etcd: ": > etcd:2379; sleep 1; echo too late; exit 3" }, log: "too late" },
  { name: "kube-apiserver", apiServerFlags: ["--no-such-flag"], log: "unknown flag: --no-such-flag" },
])("$name dying at the start with '$log' is reported, and leaves nothing", async ({ name, scripts, log, ...rest }) => {
  const error = await startCluster({ name: "broken", env: environment(scripts), ...rest }).catch((thrown) => thrown);
  expect(error.code).toBe("CLUSTER_START_FAILED");
  expect(error.message).toMatch(new RegExp(`^${name} of cluster "broken" .* exited with status \\d[^]*${log}`));
  expect(leftovers()).toEqual([]);
});

test("a cluster moves on from a taken port, reports a program that dies, and stops on abort", async () => {
  const takenOnce = `[ -e taken ] || { : > taken; echo "bind: address already in use"; exit 1; }`;
  const abort = new AbortController();
  const env = environment({ "kube-apiserver": takenOnce });
  const cluster = await startCluster({ name: "mortal", controllers: false, env, signal: abort.signal });
  try {
    expect(started().map(({ name }) => name)).toEqual(["etcd", "kube-apiserver", "kube-apiserver"]);
    process.kill(started()[0].pid, "SIGKILL");
    expect((await cluster.failed).message).toMatch(/^etcd of cluster "mortal" .* was killed by SIGKILL/);
  } finally {
    abort.abort();
  }
  await eventually(() => expect(leftovers()).toEqual([]));
});
