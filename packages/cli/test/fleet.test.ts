// The commands that show and steer a fleet, as a user runs them. The tests build on one another.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { defineAddon, managerComponent } from "@spokewise/addon";
import {
  ClusterManagementAddOn,
  ConfigMap,
  ManagedCluster,
  ManagedClusterAddOn,
  ManagedClusterSetBinding,
  Placement,
} from "@spokewise/api";
import { parseYaml } from "@spokewise/kube";
import { eventually, startFleet } from "@spokewise/sandbox";
import { configMap } from "../../addon/test/objects.js";
import { COMMAND_LIST } from "../src/command-list.js";
import { spokewise } from "./command.js";

const greeter = defineAddon({
  name: "greeter",
  examples: { casual: { values: { text: "hi" } } },
  values: { schema: { type: "object", properties: { text: { type: "string", default: "hello" } } } },
  manifests({ values: { text } }) {
    if (text === "boom") throw new Error("no such greeting\u001b[2J");
    return [configMap("greeting", { text })];
  },
});
const placed = { name: "placed", manifests: () => [configMap("placed")] };

let fleet, client;
const start = (line) => spokewise(line.split(" "), { env: { KUBECONFIG: fleet.hub.kubeconfig } });
const run = (line) => start(line).exited;
const ends = (status, stdout, stderr = /^$/) => ({
  status,
  stdout: expect.stringMatching(stdout),
  stderr: expect.stringMatching(stderr),
});
const refused = (stderr) => ends(1, /^$/, stderr);
const greeting = async () =>
  (await fleet.spokes[0].client.find(ConfigMap, { namespace: "default", name: "greeting" }))?.data.text;
const enabled = (name) => client.find(ManagedClusterAddOn, { namespace: "edge", name });

describe("with no hub", () => {
  test("--help loads no library but commander, even with every command's file", async () => {
    const names = Object.values(COMMAND_LIST).flatMap(Object.keys);
    const { stderr } = await spokewise(["--help", ...names], { env: { NODE_DEBUG: "esm" } }).exited;
    expect(names.filter((name) => !stderr.includes(`/commands/${name}.js`))).toEqual([]);
    const libraries = [...stderr.matchAll(/file:\S*\/node_modules\/([^/\s]+)\//g)].map(([, name]) => name);
    expect([...new Set(libraries)]).toEqual(["commander"]);
  });

  test("only the named command's file is loaded", async () => {
    const { stderr } = await spokewise(["get", "--help"], { env: { NODE_DEBUG: "esm" } }).exited;
    expect([...new Set(stderr.match(/\/commands\/\w+\.js/g))]).toEqual(["/commands/get.js"]);
  });

  test.each([
    ["addon enable web", /--cluster, --selector or --all/],
    ["addon disable web --all --dry-run --wait", /--wait.* cannot be used with .*--dry-run/],
    ["addon disable web --selector=", /a requirement is empty/],
    ["get works --state broken", /The states are failed, degraded/],
    ["explain web --cluster=", /no cluster named ""/],
    ["get works -c a/b", /no cluster named "a\/b"/],
  ])("%s is refused", async (line, want) => {
    expect(await spokewise(line.split(" ")).exited).toEqual(refused(want));
  });
});

describe("on a fleet", () => {
  beforeAll(async () => {
    fleet = await startFleet({ spokes: ["edge"] });
    ({ client } = fleet.hub);
    await client.patch(ManagedCluster, { name: "edge" }, { metadata: { labels: { region: "eu" } } });
    await client.create(ManagedCluster, { metadata: { name: "newcomer" }, spec: { hubAcceptsClient: false } });
    const metadata = (name) => ({ namespace: "default", name });
    await client.create(ManagedClusterSetBinding, { metadata: metadata("global"), spec: { clusterSet: "global" } });
    const predicates = [{ requiredClusterSelector: { labelSelector: { matchLabels: { region: "eu" } } } }];
    await client.create(Placement, { metadata: metadata("eu"), spec: { predicates } });
    const installStrategy = { type: "Placements", placements: [metadata("eu")] };
    await client.create(ClusterManagementAddOn, { metadata: { name: "placed" }, spec: { installStrategy } });
    const addons = [greeter, placed];
    await fleet.run(managerComponent({ connection: fleet.hub.connection, addons, leaderElection: false }));
    await eventually(() => client.get(ClusterManagementAddOn, { name: "greeter" }));
    await eventually(async () => expect(await enabled("placed")).toBeDefined());
  });
  afterAll(() => fleet?.stop());

  test("a mistyped name suggests the nearest, and neither it nor a dry run changes anything", async () => {
    const lines = [
      "greter -c edge",
      "greeter -c egde",
      "greeter -c edge,nowhere",
      "greeter -l region=us",
      "greeter -c edge --dry-run",
    ];
    expect(await Promise.all(lines.map((line) => run(`addon enable ${line}`)))).toEqual([
      refused('Did you mean "greeter"'),
      refused('Did you mean "edge"'),
      refused('no cluster named "nowhere"'),
      refused("No cluster has the labels region=us"),
      ends(0, /^edge\/greeter enabled \(dry run\)\n$/),
    ]);
    expect(await enabled("greeter")).toBeUndefined();
  });

  test("enable --wait returns once the values are on the cluster, and --watch sees it happen", async () => {
    const watching = start("get addons greeter --watch -o json");
    await watching.prints(/No addons found yet/);
    const enable = (values) => run(`addon enable greeter -l region=eu ${values} --wait --timeout 20s`);
    expect(await enable("--example casual")).toEqual(ends(0, /^edge\/greeter enabled\n$/, /healthy on 1 of 1/));
    expect(await greeting()).toBe("hi");
    expect(await enable("--set text=a,b")).toEqual(ends(0, /^edge\/greeter configured\n$/, /healthy on 1 of 1/));
    expect(await greeting()).toBe("a,b");

    await watching.prints(/"state":"healthy"/);
    watching.child.kill("SIGINT");
    const { status, stdout } = await watching.exited;
    const [first, ...others] = stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect([status, first]).toMatchObject([0, { type: "ADDED", object: { cluster: "edge", name: "greeter" } }]);
    expect(new Set(others.map(({ type }) => type))).toEqual(new Set(["MODIFIED"]));
  });

  test("get filters, and prints tables, names and data", async () => {
    const [table, wide, names, yaml] = await Promise.all(
      [
        "clusters",
        "cluster -l region=eu -o wide --no-headers",
        "addons --state healthy -o name",
        "works addon-greeter-deploy-0 -c edge -o yaml",
      ].map((line) => run(`get ${line}`)),
    );
    expect(table).toEqual(
      ends(0, /^NAME +STATE +VERSION +AGE +SUMMARY\nedge +healthy +v1\S+ +\d+s\nnewcomer +waiting .*accept it\.\n$/),
    );
    expect(wide).toEqual(ends(0, /^edge .*region=eu.*\n$/));
    expect(names).toEqual(ends(0, /^edge\/greeter\nedge\/placed\n$/));
    expect(parseYaml(yaml.stdout, "output")[0].value).toMatchObject({
      items: [{ state: "healthy", addon: "greeter", objects: 1 }],
    });
  });

  test("status and explain exit with 2 only where something is wrong", async () => {
    const lines = [
      "status",
      "status -l region=eu -o json",
      "explain greeter -c edge",
      "explain cluster newcomer",
      "explain placement eu -c newcomer -o json",
    ];
    const [all, eu, addon, cluster, choice] = await Promise.all(lines.map(run));
    expect(all).toEqual(
      ends(2, /Clusters +1 waiting, 1 healthy\n.*waiting +cluster +newcomer.*explain cluster newcomer\n$/s),
    );
    expect([eu.status, JSON.parse(eu.stdout)]).toMatchObject([0, { addons: { healthy: 2 }, problems: [] }]);
    expect(addon).toEqual(ends(0, /^Addon "greeter" on cluster "edge" is healthy\.\n.*ok +health/s));
    expect(cluster).toEqual(ends(2, /BROKEN +acceptance.*What to do\n.*spokewise accept newcomer/s));
    expect([choice.status, JSON.parse(choice.stdout)]).toMatchObject([2, { cause: { link: "selection" } }]);
  });

  test("a wait that fails says why, and explain finds the cluster by itself", async () => {
    const watching = start("status --watch");
    await watching.prints(/greeter +1 healthy/);
    const waited = await run("addon enable greeter -c edge --set text=boom --wait --timeout 2s");
    expect(waited).toEqual(ends(1, "configured", /Gave up.*spokewise explain addon greeter --cluster edge/s));
    await watching.prints(/failed +addon +greeter +edge/);
    watching.child.kill("SIGINT");
    expect(await run("explain greeter")).toEqual(
      ends(2, /on cluster "edge" is failed.*BROKEN +render.*no such greeting\uFFFD\[2J/s),
    );
  });

  test("disable removes the objects, and says where a placement would put them back", async () => {
    const { uid } = (await enabled("placed")).metadata;
    expect(
      await Promise.all([run("addon disable placed -c edge"), run("addon disable greeter --all --wait --timeout 20s")]),
    ).toEqual([
      refused(/Placement "default\/eu" selects this cluster and would put the addon back/),
      ends(0, /^edge\/greeter disabled\nnewcomer\/greeter unchanged\n$/, /gone on 2 of 2/),
    ]);
    expect([await greeting(), (await enabled("placed")).metadata.uid]).toEqual([undefined, uid]);
    expect(await run("addon disable placed -c edge --force --wait --timeout 20s")).toEqual(
      ends(0, "disabled", /^warning: .* put the addon back/),
    );
    await eventually(async () => expect((await enabled("placed")).metadata.uid).not.toBe(uid));
  });

  test("bash completes names from the hub", async () => {
    const script = `spokewise() { "$NODE" "$BIN" "$@"; }
      eval "$(spokewise completion bash)"
      COMP_WORDS=(spokewise explain greeter --cluster ""); COMP_CWORD=4; _spokewise; echo "\${COMPREPLY[@]}"`;
    const BIN = fileURLToPath(new URL("../../../bin/spokewise.js", import.meta.url));
    const env = { ...process.env, NODE: process.execPath, BIN, KUBECONFIG: fleet.hub.kubeconfig };
    // On a busy machine, the hub can miss the deadline of a completion.
    await eventually(async () =>
      expect((await promisify(execFile)("bash", ["-c", script], { env })).stdout).toBe("edge newcomer\n"),
    );
  });
});
