// A diff compares with the works on the hub, so its clusters need no agents.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { managerComponent } from "@spokewise/addon";
import {
  ADDON_GROUP,
  AddOnDeploymentConfig,
  AddOnTemplate,
  ClusterManagementAddOn,
  ManagedCluster,
  ManagedClusterAddOn,
  ManagedClusterSetBinding,
  ManifestWork,
  Namespace,
  Placement,
  Secret,
} from "@spokewise/api";
import { formatYaml } from "@spokewise/kube";
import { eventually, startFleet } from "@spokewise/sandbox";
import { spokewise } from "./command.js";

const CLUSTERS = ["east", "north", "west"];
const namespace = "default";
const folder = mkdtempSync(join(tmpdir(), "diff-"));
let fleet;

const objectOf = ({ apiVersion, kind }, metadata, fields) => ({ apiVersion, kind, metadata, ...fields });
const ref = ({ group, plural, namespaced }, name) => ({
  group,
  resource: plural,
  name,
  ...(namespaced && { namespace }),
});
const template = ({
  name = "logs",
  image = "logs:1",
  to = "{{CLUSTER_NAME}}",
  password = "first-password",
  registration,
} = {}) => {
  const pod = { spec: { containers: [{ name: "main", image }] } };
  const manifests = [
    { apiVersion: "apps/v1", kind: "Deployment", metadata: { namespace, name: "agent" }, spec: { template: pod } },
    {
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { namespace, name: "settings" },
      data: { to, level: "{{LEVEL}}" },
    },
    { apiVersion: "v1", kind: "Secret", metadata: { namespace, name: "login" }, stringData: { password } },
  ];
  const resourceIdentifier = { group: "apps", resource: "deployments", namespace, name: "agent" };
  const manifestConfigs = [{ resourceIdentifier, feedbackRules: [{ type: "WellKnownStatus" }] }];
  const spec = { addonName: "logs", agentSpec: { workload: { manifests }, manifestConfigs }, registration };
  return objectOf(AddOnTemplate, { name }, { spec });
};
const config = (name, value) =>
  objectOf(
    AddOnDeploymentConfig,
    { namespace, name },
    { spec: { agentInstallNamespace: "", customizedVariables: [{ name: "LEVEL", value }] } },
  );
const definition = (templateName = "logs", placement = "all") => {
  const defaultConfigs = [ref(AddOnTemplate, templateName), ref(AddOnDeploymentConfig, "usual")];
  const installStrategy = { type: "Placements", placements: [{ namespace, name: placement }] };
  return objectOf(ClusterManagementAddOn, { name: "logs" }, { spec: { defaultConfigs, installStrategy } });
};
const token = (value) => objectOf(Secret, { namespace, name: "token" }, { stringData: { value } });

// Its text is also written to a file, so it uses nothing from outside.
const greeter = (word, secretKind) => ({
  name: "greeter",
  version: "1",
  configs: [secretKind],
  manifestConfigs: [
    {
      resourceIdentifier: { resource: "configmaps", namespace: "default", name: "greeting" },
      updateStrategy: { type: "ServerSideApply", serverSideApply: { ignoreFields: [{ jsonPaths: [".data.own"] }] } },
    },
  ],
  manifests({ cluster, configs }) {
    if (word === "boom" && cluster.metadata.name === "west") throw new Error("no words left");
    const url = `https://${atob(configs(secretKind)[0].data.value)}@db`;
    const metadata = { namespace: "default", name: "greeting", labels: {}, creationTimestamp: null };
    return [{ apiVersion: "v1", kind: "ConfigMap", metadata, data: { word, url } }];
  },
});

let files = 0;
function file(extension, text) {
  const path = join(folder, `${++files}.${extension}`);
  writeFileSync(path, text);
  return path;
}
const yaml = (...objects) => ["-f", file("yaml", formatYaml(objects))];
const code = (word) =>
  file("js", `import { Secret } from "spokewise/api";\nexport default (${greeter})("${word}", Secret);`);
const start = (...args) => spokewise(["diff", ...args], { env: { KUBECONFIG: fleet.hub.kubeconfig } });
async function diff(...args) {
  const result = await start(...args).exited;
  return { ...result, edits: result.stdout.split("\n").filter((line) => /^(#|[-+](?![-+]{2}))/.test(line)) };
}

const stored = () =>
  Promise.all(
    [AddOnTemplate, AddOnDeploymentConfig, ClusterManagementAddOn, ManagedClusterAddOn, ManifestWork].map(
      async (kind) => (await fleet.hub.client.list(kind)).map(({ metadata, spec }) => [metadata.name, spec]),
    ),
  );
let before;

beforeAll(async () => {
  fleet = await startFleet({ spokes: 0 });
  const { client, connection } = fleet.hub;
  for (const name of CLUSTERS) {
    await client.create(ManagedCluster, { metadata: { name, labels: { id: name } }, spec: { hubAcceptsClient: true } });
    await eventually(() => client.get(Namespace, { name }));
  }
  await client.create(ManagedClusterSetBinding, {
    metadata: { namespace, name: "global" },
    spec: { clusterSet: "global" },
  });
  for (const [name, matchLabels] of Object.entries({ all: {}, east: { id: "east" } })) {
    const predicates = [{ requiredClusterSelector: { labelSelector: { matchLabels } } }];
    await client.create(Placement, {
      metadata: { namespace, name },
      spec: { predicates, tolerations: [{ operator: "Exists" }] },
    });
  }
  await client.create(Secret, token("first-token"));
  await client.create(AddOnTemplate, template());
  for (const each of [config("usual", "info"), config("loud", "debug")])
    await client.create(AddOnDeploymentConfig, each);
  const own = { configs: [ref(AddOnDeploymentConfig, "loud")] };
  await client.create(ManagedClusterAddOn, { metadata: { namespace: "west", name: "logs" }, spec: own });
  await client.create(ClusterManagementAddOn, definition());
  const { installStrategy } = definition().spec;
  const spec = { installStrategy, defaultConfigs: [ref(Secret, "token")] };
  await client.create(ClusterManagementAddOn, { metadata: { name: "greeter" }, spec });
  await fleet.run(managerComponent({ connection, addons: [greeter("hello", Secret)], leaderElection: false }));
  await eventually(async () => expect(await client.list(ManifestWork)).toHaveLength(6));
  before = await stored();
});
afterAll(async () => {
  await fleet?.stop();
  rmSync(folder, { recursive: true });
});

test("what is applied already makes no difference", async () => {
  expect(
    await diff(code("hello"), ...yaml(template(), config("usual", "info"), definition(), token("first-token"))),
  ).toMatchObject({
    status: 0,
    stdout: "",
    stderr: "greeter: 0 of 3 clusters would change.\nlogs: 0 of 3 clusters would change.\n",
  });
});

test("a changed template is shown once for like clusters, without Secret data", async () => {
  const changed = template({ image: "logs:2", password: "second-password" });
  const { status, edits, stdout } = await diff(...yaml(changed));
  expect([status, edits]).toEqual([
    1,
    [
      "# logs on 3 clusters: east, north, west (shown for east; each has its own name)",
      "-  password: (hidden 1)",
      "+  password: (hidden 2)",
      "-          image: logs:1",
      "+          image: logs:2",
    ],
  ]);
  expect(stdout).not.toContain("-password");
});

test("a config concerns only the clusters that use it, and can come from standard input as Windows saves it", async () => {
  const { child, exited } = start("-f", "-");
  child.stdin.end(`\uFEFF${formatYaml([config("usual", "warn"), config("spare", "warn")]).replaceAll("\n", "\r\n")}`);
  const { status, stdout, stderr } = await exited;
  expect(status).toBe(1);
  expect(stdout).toMatch(/^# logs on 2 clusters: east, north .*\n- {2}level: info\n\+ {2}level: warn\n/s);
  expect(stderr).toContain('No cluster uses AddOnDeploymentConfig "default/spare"');
});

test("a definition can name a new template and another placement, also as v1alpha1", async () => {
  const { defaultConfigs, installStrategy } = definition("logs-2", "east").spec;
  const supportedConfigs = defaultConfigs.map(({ group, resource, ...defaultConfig }) => ({
    group,
    resource,
    defaultConfig,
  }));
  const older = { ...definition(), apiVersion: `${ADDON_GROUP}/v1alpha1`, spec: { supportedConfigs, installStrategy } };
  const { status, stdout } = await diff(...yaml(older, template({ name: "logs-2", image: "logs:2" })));
  const sections = stdout.split(/^# /m).slice(1);
  expect([status, sections.length]).toEqual([1, 3]);
  expect(sections[0]).toMatch(/^logs on 1 cluster: east\n.*\+ +image: logs:2/s);
  expect(sections.slice(1).map((text) => text.match(/^\+\+\+ \(none\)$/gm).length)).toEqual([4, 4]);
});

test("changed code is shown, and a render that fails names its clusters", async () => {
  const [changed, broken] = await Promise.all([diff(code("hi")), diff(code("boom"))]);
  expect(changed).toMatchObject({
    status: 1,
    edits: ["# greeter on 3 clusters: east, north, west", "-  word: hello", "+  word: hi"],
    stderr: expect.stringContaining("no new `version`"),
  });
  expect(changed.stdout).not.toContain("first-token");
  expect(broken).toMatchObject({
    status: 2,
    edits: ["# greeter on 2 clusters: east, north", "-  word: hello", "+  word: boom"],
    stderr: expect.stringMatching(/cannot render greeter on 1 cluster: west: .*no words left/),
  });
});

test("the config of an addon with code needs that code, and stays hidden if it is a Secret", async () => {
  const changed = yaml(token("second-token"));
  const [alone, together] = await Promise.all([diff(...changed), diff(code("hello"), ...changed)]);
  expect(alone).toMatchObject({ status: 2, stderr: expect.stringContaining("Name its file too") });
  expect(together.edits.slice(1)).toEqual(["-  url: https://(hidden 1)@db", "+  url: https://(hidden 2)@db"]);
});

test("a change of registration is pointed out", async () => {
  const { stderr } = await diff(...yaml(template({ registration: [{ type: "KubeClient" }] })));
  expect(stderr).toContain('The registration of AddOnTemplate "logs" would change');
});

test.each([
  { given: "nothing", args: () => [], want: "name an addon's file" },
  { given: "a mistyped flag", args: () => ["--file"], want: "unknown option" },
  { given: "YAML without -f", args: () => ["logs.yaml"], want: "go after -f" },
  { given: "a missing file", args: () => ["-f", join(folder, "absent.yaml")], want: "absent.yaml" },
  { given: "an empty file", args: () => ["-f", file("yaml", "# nothing\n")], want: "no objects" },
  {
    given: "a misspelt field",
    args: () => yaml({ ...config("usual"), spec: { variables: [] } }),
    want: "spec.variables",
  },
])("$given is an error, and no difference", async ({ args, want }) => {
  expect(await diff(...args())).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(want) });
});

test("someone who may not read the fleet is told so", async () => {
  const kubeconfig = await fleet.hub.kubeconfigFor({ user: "stranger" });
  const result = await diff("--kubeconfig", kubeconfig, ...yaml(template()));
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining("cannot list") });
});

test("none of this has written anything", async () => {
  expect(await stored()).toEqual(before);
});
