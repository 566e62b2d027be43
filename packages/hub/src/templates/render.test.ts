import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { podSpecsOf } from "@spokewise/addon";
import { templateRegistration } from "./registration.js";
import { renderTemplate, templateManifestConfigs, templateNamespace, type TemplateInput } from "./render.js";

const input = (manifests: unknown, spec: object = {}, config?: object, annotations?: object) =>
  ({
    addonName: "logs",
    template: { metadata: { name: "logs-v1" }, spec: { agentSpec: { workload: { manifests } }, ...spec } },
    config: config && { metadata: { name: "usual" }, spec: config },
    cluster: { metadata: { name: "edge", annotations } },
  }) as TemplateInput;

const settings = (data: object) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "settings" }, data });
const pod = {
  initContainers: [{ name: "init", image: "a.test/init" }],
  containers: [{ name: "main", image: "b.test/main" }],
};
const workload = (kind: string, namespace = "agents") => ({
  apiVersion: kind.endsWith("Job") ? "batch/v1" : "apps/v1",
  kind,
  metadata: { namespace, name: "agent" },
  spec: kind === "CronJob" ? { jobTemplate: { spec: { template: { spec: pod } } } } : { template: { spec: pod } },
});
const variables = (values: object) => ({
  customizedVariables: Object.entries(values).map(([name, value]: [string, unknown]) => ({ name, value })),
});
const signer = (signerName: string) => ({
  type: "CustomSigner",
  customSigner: { signerName, signingCA: { name: "ca" } },
});
const client = (...hubPermissions: object[]) => ({ type: "KubeClient", kubeClient: { hubPermissions } });
const siteOf = (given: TemplateInput, index = 0) => podSpecsOf(renderTemplate(given))[index]!;

test.each([
  { rule: "a variable is replaced wherever it stands", text: "{{A}}-{{A}}", want: "1-1" },
  { rule: "an unknown name is empty", text: "<{{B}}{{constructor}}>", want: "<>" },
  { rule: "a config cannot change the cluster's name", text: "{{CLUSTER_NAME}}", want: "edge" },
  { rule: "unclosed braces are text", text: "{{A", want: "{{A" },
  { rule: "another template language is text", text: "{{ $labels.job }} {{.A}}", want: "{{ $labels.job }} {{.A}}" },
])("$rule", ({ text, want }) => {
  const [rendered] = renderTemplate(
    input([settings({ "key{{A}}": text })], {}, variables({ A: "1", CLUSTER_NAME: "x" })),
  );
  expect(rendered?.data).toEqual({ key1: want });
});

test("any value arrives as the text that it is", () => {
  const pieces = fc.oneof(fc.string(), fc.constantFrom('"', "\\", "\n", "$&", "{{A}}", "{{CLUSTER_NAME}}", "{{"));
  fc.assert(
    fc.property(fc.array(pieces), (parts) => {
      const key = parts.join("");
      expect(renderTemplate(input([settings({ key: "{{A}}" })], {}, variables({ A: key })))).toEqual([
        settings({ key }),
      ]);
    }),
    { seed: 1 },
  );
});

test.each(["Deployment", "DaemonSet", "StatefulSet", "Job", "CronJob"])(
  "every container of a %s gets the credentials",
  (kind) => {
    const given = input([workload(kind)], { registration: [client(), signer("example.com/logs")] });
    const { podSpec, containers } = siteOf(given);
    expect(templateNamespace(given)).toBe("agents");
    expect(podSpec.volumes).toEqual([
      { name: "hub-kubeconfig", secret: { secretName: "logs-hub-kubeconfig" } },
      { name: "cert-example-com-logs", secret: { secretName: "logs-example.com-logs-client-cert" } },
    ]);
    const injected = {
      env: [
        { name: "HUB_KUBECONFIG", value: "/managed/hub-kubeconfig/kubeconfig" },
        { name: "CLUSTER_NAME", value: "edge" },
      ],
      volumeMounts: [{ mountPath: "/managed/hub-kubeconfig" }, { mountPath: "/managed/example.com-logs" }],
    };
    expect(containers).toMatchObject([injected, injected]);
  },
);

test("a pod outside the agent's namespace does not wait for Secrets that never come", () => {
  const given = input([workload("Job", "other"), workload("Deployment")], { registration: [client()] });
  expect([0, 1].map((index) => siteOf(given, index).podSpec.volumes?.[0]?.secret?.optional)).toEqual([true, undefined]);
});

test("a long signer name still gives a valid volume", () => {
  const given = input([workload("Job")], { registration: [signer(`example.com/${"a".repeat(80)}`)] });
  expect(siteOf(given).podSpec.volumes?.[0]?.name).toHaveLength(63);
});

test("a config's namespace moves the objects and their manifest configs", () => {
  const given = input([workload("Deployment")], {}, { agentInstallNamespace: "moved" });
  const resourceIdentifier = { group: "apps", resource: "deployments", namespace: "agents", name: "{{CLUSTER_NAME}}" };
  given.template.spec.agentSpec.manifestConfigs = [{ resourceIdentifier }];
  expect([templateNamespace(given), siteOf(given).workload.metadata.namespace]).toEqual(["moved", "moved"]);
  expect(siteOf(given).containers[0]?.env).toContainEqual({ name: "INSTALL_NAMESPACE", value: "moved" });
  expect(templateManifestConfigs(given)).toMatchObject([{ resourceIdentifier: { namespace: "moved", name: "edge" } }]);
});

test("the cluster's mirrors count only if the config has none", () => {
  const annotations = { "open-cluster-management.io/image-registries": '{"registries":[{"mirror":"near.test"}]}' };
  const images = (config: object) =>
    siteOf(input([workload("Job")], {}, config, annotations)).containers.map(({ image }) => image);
  expect(images({})).toEqual(["near.test/init", "near.test/main"]);
  expect(images({ registries: [{ source: "a.test", mirror: "c.test" }] })).toEqual(["c.test/init", "b.test/main"]);
});

test("permissions name their roles and namespaces", () => {
  const shared = (kind: string) => ({
    type: "SingleNamespace",
    singleNamespace: { namespace: "shared", roleRef: { kind, name: "r" } },
  });
  const own = { type: "CurrentCluster", currentCluster: { clusterRoleName: "own" } };
  const { template } = input([], { registration: [client(own, shared("Role")), client(shared("ClusterRole"))] });
  expect(templateRegistration(template, "logs")).toMatchObject({
    agentName: "logs-agent",
    kubeClient: {
      permissions: [
        { clusterRole: "own" },
        { namespace: "shared", role: "r" },
        { namespace: "shared", clusterRole: "r" },
      ],
    },
  });
});

test.each([
  { given: input(undefined), want: "has no spec.agentSpec.workload.manifests" },
  {
    given: input([{ apiVersion: "v1", kind: "Secret", metadata: { name: "{{NONE}}" } }]),
    want: "metadata.name is required",
  },
  { given: input([], { registration: [{ type: "CustomSigner" }] }), want: "spec.registration[0] needs `customSigner`" },
  { given: input([], { registration: [client({ type: "CurrentCluster" })] }), want: "hubPermissions[0] needs" },
  { given: input([], { registration: [signer("kubernetes.io/kubelet-serving")] }), want: "outside kubernetes.io" },
])("a bad template is refused: $want", ({ given, want }) => {
  expect(() => renderTemplate(given)).toThrow(want);
});
