// The tunnel as it is installed: its server, manager and agent are pods, and so is what kubectl reaches through it.
import { execFile, spawn } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { ManagedClusterAddOn, Namespace, Pod, VALUES_ANNOTATION } from "@spokewise/api";
import { KubeClient, loadKubeconfig } from "@spokewise/kube";
import { eventually } from "@spokewise/sandbox/eventually";
import { spokeIdentity, TunnelClient } from "spokewise/tunnel";
import { startBalancer } from "./balancer.js";
import { PRODUCT_IMAGE } from "./node-settings.js";
import { startRealCluster } from "./real-cluster.js";

const WAIT = ["--wait", "--timeout=3m"];
const NODE_PORT = 30443;
const WEB = `http.createServer((request, response) => { console.log("asked for", request.url); response.end("hello"); })
  .listen(8000, () => console.log("listening"))`;
const DIGEST = `const hash = crypto.createHash("sha256");
  process.stdin.on("data", (data) => hash.update(data)).on("end", () => { console.log(hash.digest("hex")); console.error("done"); process.exitCode = 3; })`;
const ALICE = join(mkdtempSync(join(tmpdir(), "tunnel-")), "alice");
const children = [];
let hub, spoke, balancer, aliceOnHub;
let failed = false;

const run = promisify(execFile);
const patiently = (check) => eventually(check, { timeoutMs: 90_000 });
const spokewise = ({ kubeconfig }, ...args) =>
  run(process.execPath, ["bin/spokewise.js", ...args, "--kubeconfig", kubeconfig]);

/** Alice's kubectl. What it has printed so far is in `seen`, and `ended` never rejects. */
function kubectl(args, { input = "", env = {} } = {}) {
  const child = spawn("kubectl", ["--kubeconfig", ALICE, ...args], { env: { ...process.env, ...env } });
  children.push(child);
  child.stdin.on("error", () => {}).end(input);
  const seen = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) child[stream].on("data", (chunk) => (seen[stream] += chunk));
  return { seen, ended: new Promise((resolve) => child.on("close", (status) => resolve({ status, ...seen }))) };
}

const explained = (steps) => async () => {
  await steps().catch(async (error) => {
    if (!failed && spoke) console.error((await Promise.all([hub.diagnose(), spoke.diagnose()])).join("\n"));
    failed = true;
    throw error;
  });
};
const step = (name, steps) => test(name, explained(steps), 240_000);

async function install() {
  [hub, spoke] = await Promise.all(["hub", "spoke"].map(startRealCluster));
  const container = { name: "web", image: PRODUCT_IMAGE, command: ["node", "-e", WEB] };
  await spoke.client.create(Pod, {
    metadata: { namespace: "default", name: "web" },
    spec: { containers: [container] },
  });
  const { stdout } = await spokewise(hub, "init", "--image", PRODUCT_IMAGE, "--hub", hub.address, ...WAIT);
  await spokewise(spoke, ...stdout.trim().split(" ").slice(1, -1), "edge");
  balancer = await startBalancer(hub, NODE_PORT);
  const { url } = balancer;
  await Promise.all([
    spokewise(hub, "accept", "edge", ...WAIT),
    spokewise(hub, "tunnel", "install", "--image", PRODUCT_IMAGE, "--url", url, "--service-type=NodePort", ...WAIT),
  ]);

  await spoke.kubectl("wait", "pod/web", "--for=condition=Ready", "--timeout=90s");
  const { podIP } = (await spoke.client.get(Pod, { namespace: "default", name: "web" })).status;
  const annotations = { [VALUES_ANNOTATION]: JSON.stringify({ services: { web: `${podIP}:8000` } }) };
  await hub.client.create(ManagedClusterAddOn, {
    metadata: { namespace: "edge", name: "tunnel", annotations },
    spec: {},
  });
  await hub.kubectl("wait", "-n", "edge", "managedclusteraddon/tunnel", "--for=condition=Available", "--timeout=150s");

  await hub.kubectl(
    "create",
    "rolebinding",
    "alice",
    "-n",
    "edge",
    "--clusterrole=spokewise-tunnel-user",
    "--user=alice",
  );
  await spoke.kubectl("create", "rolebinding", "alice", "--clusterrole=edit", `--user=${spokeIdentity("alice")}`);
  aliceOnHub = await hub.kubeconfigFor({ user: "alice" });
  await spokewise({ kubeconfig: aliceOnHub }, "kubeconfig", "edge", "--output-file", ALICE);
}

beforeAll(explained(install), 600_000);
afterAll(() => {
  for (const child of children) child.kill("SIGKILL");
  balancer?.server.close();
  return Promise.all([hub?.stop(), spoke?.stop()]);
});

for (const [protocol, websockets] of [
  ["WebSocket", "true"],
  ["SPDY", "false"],
]) {
  const env = { KUBECTL_REMOTE_COMMAND_WEBSOCKETS: websockets, KUBECTL_PORT_FORWARD_WEBSOCKETS: websockets };

  step(`kubectl exec over ${protocol} carries input, both outputs and the exit code`, async () => {
    const input = randomBytes(5_000_000);
    const result = await kubectl(["exec", "-i", "web", "-v=6", "--", "node", "-e", DIGEST], { input, env }).ended;
    expect(result).toMatchObject({ status: 3, stdout: `${createHash("sha256").update(input).digest("hex")}\n` });
    expect(result.stderr).toMatch(/^done$/m);
    // kubectl would fall back from a WebSocket, which is a GET, to SPDY, which is a POST.
    expect(/POST.*\/exec/.test(result.stderr)).toBe(protocol === "SPDY");
  });

  step(`kubectl port-forward over ${protocol} reaches the pod, and logs --follow shows it`, async () => {
    const [logs, forwarding] = [
      kubectl(["logs", "--follow", "web"]),
      kubectl(["port-forward", "web", ":8000"], { env }),
    ];
    await patiently(() => expect(logs.seen.stdout + forwarding.seen.stdout).toMatch(/listening.*127\.0\.0\.1:\d+/s));
    const [address] = /127\.0\.0\.1:\d+/.exec(forwarding.seen.stdout);
    expect(await (await fetch(`http://${address}/${protocol}`)).text()).toBe("hello");
    await patiently(() => expect(logs.seen.stdout).toContain(`asked for /${protocol}\n`));
  });
}

step("code on the hub runs a command on a terminal that it resizes, and reaches a named service", async () => {
  const tunnel = new TunnelClient(new KubeClient(loadKubeconfig({ kubeconfig: aliceOnHub })));
  const exec = (command, tty) => tunnel.exec("edge", { namespace: "default", pod: "web", command, tty });
  const program = `process.stdout.on("resize", () => console.log(process.stdout.getWindowSize().join("x")));
    process.stdin.on("data", () => process.exit(5)); console.log("ready")`;
  const session = await exec(["node", "-e", program], true);
  let screen = "";
  session.stdout.on("data", (chunk) => (screen += chunk));
  await patiently(() => expect(screen).toContain("ready"));
  session.resize({ columns: 123, rows: 45 });
  await patiently(() => expect(screen).toContain("123x45"));
  session.stdin.write("\n");
  expect(await session.exitCode).toBe(5);

  const piped = await exec(["node", "-e", "process.stdin.pipe(process.stdout)"], false);
  piped.stdin.end("there and back");
  expect(await Promise.all([text(piped.stdout), piped.exitCode])).toEqual(["there and back", 0]);
  await expect((await exec(["no-such-program"], false)).exitCode).rejects.toMatchObject({ code: "EXEC_FAILED" });

  const web = await new TunnelClient(hub.client).connect("edge", "web");
  web.write("GET / HTTP/1.0\r\n\r\n");
  expect(await text(web)).toMatch(/200 OK.*hello$/s);
});

step("no pod of the tunnel has restarted, and exec works again after the servers are replaced", async () => {
  const pods = (await Promise.all([hub, spoke].map(({ client }) => client.list(Pod)))).flat();
  const ours = pods.filter(({ metadata }) => metadata.namespace.includes("tunnel"));
  expect(ours.map(({ status }) => status.containerStatuses[0].restartCount)).toEqual([0, 0, 0, 0]);
  const server = ["-n", "spokewise-tunnel", "deployment/spokewise-tunnel"];
  const logs = kubectl(["logs", "--follow", "web"]);
  await patiently(() => expect(logs.seen.stdout).toContain("listening"));
  await hub.kubectl("rollout", "restart", ...server);
  await hub.kubectl("rollout", "status", ...server, "--timeout=150s");
  expect((await logs.ended).status).toBe(1);
  await patiently(async () => {
    expect(await kubectl(["exec", "web", "--", "node", "-p", "os.hostname()"]).ended).toMatchObject({
      status: 0,
      stdout: "web\n",
    });
  });
});

step("uninstalling takes the agent off the spoke, and leaves the cluster joined", async () => {
  await spokewise(hub, "tunnel", "uninstall", ...WAIT);
  await patiently(async () =>
    expect(await spoke.client.find(Namespace, { name: "spokewise-tunnel-agent" })).toBeUndefined(),
  );
  await hub.kubectl("wait", "managedcluster/edge", "--for=condition=ManagedClusterConditionAvailable", "--timeout=10s");
});
