import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { HOSTED_LOCATION_ANNOTATION, IMAGE_REGISTRIES_ANNOTATION } from "@spokewise/api";
import { applyDeploymentConfig } from "./deployment-config.js";
import { imageMirrorFor } from "./mirrors.js";

const inTemplate = (spec) => ({ template: { spec } });
const WORKLOADS = [
  ["v1", "Pod", (spec) => spec],
  ["v1", "ReplicationController", inTemplate],
  ...["ReplicaSet", "Deployment", "DaemonSet", "StatefulSet"].map((kind) => ["apps/v1", kind, inTemplate]),
  ["batch/v1", "Job", inTemplate],
  ["batch/v1", "CronJob", (spec) => ({ jobTemplate: { spec: inTemplate(spec) } })],
];

const pod = (metadata, spec = { containers: [{ name: "main" }] }) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata,
  spec,
});
const apply = (manifests, spec, rest = {}) =>
  applyDeploymentConfig(manifests, { addonName: "demo", config: { spec }, ...rest });
const annotated = (text) => ({ metadata: { name: "edge-1", annotations: { [IMAGE_REGISTRIES_ANNOTATION]: text } } });

test.each(WORKLOADS)("%s %s gets everything, in init containers too, and only once", (apiVersion, kind, wrap) => {
  const spec = {
    agentInstallNamespace: "moved",
    nodePlacement: { tolerations: [{ key: "gpu" }] },
    registries: [{ source: "a.example", mirror: "a.example/mirror" }],
    proxyConfig: { httpProxy: "http://u:$$@proxy", caBundle: btoa("PEM") },
    resourceRequirements: [
      { containerID: "*:*:*", resources: { limits: { cpu: 1 } } },
      { containerID: `${kind.toLowerCase()}s:agent:main`, resources: { limits: { cpu: 2 } } },
      { containerID: "*:agent:mai", resources: { limits: { cpu: 3 } } },
    ],
  };
  const podSpec = {
    nodeSelector: { old: "one" },
    initContainers: [{ name: "init", image: "a.example/init", env: null }],
    containers: [{ name: "main", image: "a.example/main", env: [{ name: "HTTP_PROXY", valueFrom: {} }] }],
  };
  const given = [{ apiVersion, kind, metadata: { name: "agent", namespace: "own" }, spec: wrap(podSpec) }];
  const before = JSON.stringify(given);
  const container = (name, cpu) => ({
    name,
    image: `a.example/mirror/${name}`,
    resources: { limits: { cpu } },
    env: [
      { name: "HTTP_PROXY", value: "http://u:$$$@proxy" },
      { name: "http_proxy", value: "http://u:$$$@proxy" },
      { name: "CA_BUNDLE_FILE_PATH", value: "/managed/proxy-ca/ca-bundle.crt" },
    ],
    volumeMounts: [{ name: "proxy-ca-bundle", mountPath: "/managed/proxy-ca" }],
  });
  const wanted = {
    tolerations: [{ key: "gpu" }],
    initContainers: [container("init", 1)],
    containers: [container("main", 2)],
    volumes: [{ name: "proxy-ca-bundle", configMap: { name: "demo-proxy-ca" } }],
  };
  const once = apply(given, spec);
  expect(once).toEqual([
    { apiVersion, kind, metadata: { name: "agent", namespace: "moved" }, spec: wrap(wanted) },
    {
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { name: "demo-proxy-ca", namespace: "moved" },
      data: { "ca-bundle.crt": "PEM" },
    },
  ]);
  expect(apply(once, spec)).toEqual(once);
  expect(JSON.stringify(given)).toBe(before);
});

test("an empty config changes nothing, and another group's Job is no workload", () => {
  const own = [
    pod({ name: "p", namespace: "own" }, { nodeSelector: { a: "b" }, containers: [{ name: "c", image: "i" }] }),
  ];
  expect(apply(own, { agentInstallNamespace: "", proxyConfig: {} })).toEqual(own);
  const foreign = [{ apiVersion: "example.com/v1", kind: "Job", metadata: { name: "j" }, spec: inTemplate({}) }];
  expect(apply(foreign, { nodePlacement: { nodeSelector: { a: "b" } } })).toEqual(foreign);
});

test("the CA bundle is put beside every workload: in its namespace and on its cluster", () => {
  const hosting = { [HOSTED_LOCATION_ANNOTATION]: "hosting" };
  const pods = [{ namespace: "a" }, { namespace: "a" }, { namespace: "b" }, { namespace: "a", labels: hosting }];
  const result = apply(
    pods.map((metadata, i) => pod({ name: `p${i}`, ...metadata })),
    { proxyConfig: { httpsProxy: "x", caBundle: btoa("PEM") } },
  );
  expect(result.slice(4).map(({ metadata }) => [metadata.namespace, metadata.annotations])).toEqual([
    ["a", undefined],
    ["b", undefined],
    ["a", hosting],
  ]);
});

test.each([
  { moveAllNamespaces: false, system: "kube-system" },
  { moveAllNamespaces: true, system: "moved" },
])(
  "with moveAllNamespaces $moveAllNamespaces, what was in kube-system is in $system",
  ({ moveAllNamespaces, system }) => {
    const objects = (own, other) => [
      { apiVersion: "v1", kind: "Namespace", metadata: { name: own } },
      pod({ name: "p", namespace: own }),
      {
        apiVersion: "rbac.authorization.k8s.io/v1",
        kind: "RoleBinding",
        metadata: { name: "b", namespace: other },
        subjects: [{ name: "agent", namespace: own }, { name: "dns", namespace: other }, { name: "group" }],
      },
    ];
    expect(apply(objects("own", "kube-system"), { agentInstallNamespace: "moved" }, { moveAllNamespaces })).toEqual(
      objects("moved", system),
    );
  },
);

test.each(["pods:a:b:c", "pods:(:b"])("the containerID %s is refused by name", (containerID) => {
  expect(() => apply([pod({ name: "p" })], { resourceRequirements: [{ containerID, resources: {} }] })).toThrow(
    `"${containerID}"`,
  );
});

test.each([
  ["a prefix is swapped", [{ source: "a.io/team/", mirror: "m.io/" }], "m.io/app:1"],
  ["no source keeps the last part", [{ mirror: "m.io" }], "m.io/app:1"],
  ["a mirror may be shorter than its source", [{ source: "a.io/team", mirror: "a.io" }], "a.io/app:1"],
  [
    "the last rule that changes it wins",
    [{ mirror: "x.io" }, { source: "a.io", mirror: "m.io" }, { source: "b.io", mirror: "y.io" }],
    "m.io/team/app:1",
  ],
  [
    "rules do not feed each other",
    [
      { source: "a.io", mirror: "m.io" },
      { source: "m.io", mirror: "x.io" },
    ],
    "m.io/team/app:1",
  ],
  ["the cluster's rules cover the rest", [{ source: "b.io", mirror: "m.io" }], "cluster.io/app:1"],
])("%s", (_, rules, want) => {
  expect(imageMirrorFor(rules, annotated('{"registries": [{"mirror": "cluster.io"}]}'))("a.io/team/app:1")).toBe(want);
});

test("a mirrored image is not mirrored again", () => {
  const source = fc.constantFrom("", "a.io", "a.io/team", "b.io");
  const rules = fc.array(fc.record({ source, mirror: fc.constantFrom("m.io", "m.io/deep", "a.io/team/cache") }), {
    maxLength: 3,
  });
  const image = fc.constantFrom("app", "a.io/app", "a.io/team/app:1", "b.io/x/y@sha256:0");
  const property = fc.property(rules, rules, image, (own, registries, image) => {
    const mirror = imageMirrorFor(own, annotated(JSON.stringify({ registries })));
    expect(mirror(mirror(image))).toBe(mirror(image));
  });
  fc.assert(property, { seed: 9, numRuns: 2000 });
});

test.each(["{", "null", '{"registries": [{"mirror": 1}]}'])("the cluster annotation %s is refused", (text) => {
  expect(() => imageMirrorFor([], annotated(text))("app")).toThrow('of cluster "edge-1" is not valid');
});
