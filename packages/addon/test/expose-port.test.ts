// Ownership, drift repair and an agent's least rights are covered on a fleet, by examples/preview.
import { writeFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { disclosePort, exposedPorts, exposePort, unexposePort } from "spokewise/agent";
import { allow, Deployment, Ingress, Namespace, Service } from "@spokewise/api";
import { startConnectedCluster } from "@spokewise/sandbox";
import { startRelay } from "../../kube/test/relay.js";
import { kubeconfigWith } from "./least-manager.js";

let cluster, client;
beforeAll(async () => {
  cluster = await startConnectedCluster({ name: "expose", controllers: false });
  ({ client } = cluster);
});
afterAll(() => cluster?.stop());

/** A namespace with a Deployment, and the options that name both. */
async function agentIn(namespace) {
  const labels = { app: "web" };
  await client.create(Namespace, { metadata: { name: namespace } });
  await client.create(Deployment, {
    metadata: { namespace, name: "web", annotations: { "spokewise.io/expose-domain": "apps.test" } },
    spec: {
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [{ name: "web", image: "web" }] } },
    },
  });
  return { kubeconfig: cluster.kubeconfig, namespace, owner: { kind: "Deployment", name: "web" } };
}

const objectsIn = async ({ namespace }) => [
  ...(await client.list(Ingress, { namespace })),
  ...(await client.list(Service, { namespace })),
];
const hostsIn = async (scope) => Object.fromEntries(await exposedPorts(scope));

/** The same scope, but through a relay that may answer a request itself. */
async function withRelay(scope, intercept, use) {
  const relay = await startRelay(cluster, intercept);
  const kubeconfig = `${cluster.kubeconfig}.${scope.namespace}`;
  const named = (kind, value) => [{ name: "relay", [kind]: value }];
  const config = {
    "current-context": "relay",
    contexts: named("context", { cluster: "relay", user: "relay" }),
    clusters: named("cluster", { server: relay.url }),
    users: named("user", {}),
  };
  writeFileSync(kubeconfig, JSON.stringify(config));
  return use({ ...scope, kubeconfig }).finally(relay.close);
}

test.concurrent("a port gets its own Service, and an Ingress with a rule and a TLS entry for each host", async () => {
  const scope = await agentIn("shape");
  const options = {
    ...scope,
    hosts: ["Shape.test"],
    autoName: "ui",
    ingressClassName: "edge",
    annotations: { a: "b" },
  };
  const hosts = await exposePort(8080, options);
  expect(hosts).toEqual(["shape.test", "ui-shape.apps.test"]);
  const [ingress, service] = await objectsIn(scope);
  const backend = { service: { name: service.metadata.name, port: { number: 8080 } } };
  expect(service.spec).toMatchObject({ selector: { app: "web" }, ports: [{ port: 8080, targetPort: 8080 }] });
  expect(ingress.metadata.annotations).toEqual({ a: "b" });
  expect(ingress.spec).toEqual({
    ingressClassName: "edge",
    rules: hosts.map((host) => ({ host, http: { paths: [{ path: "/", pathType: "Prefix", backend }] } })),
    tls: hosts.map((host) => ({ hosts: [host], secretName: `${host}-tls` })),
  });

  await exposePort(8080, options);
  expect(await objectsIn(scope)).toEqual([ingress, service]);
  await client.patch(Ingress, ingress.metadata, { metadata: { annotations: { theirs: "kept" } } });
  await exposePort(8080, { ...scope, hosts: ["other.shape.test"], tlsSecret: "wildcard" });
  const [changed] = await objectsIn(scope);
  expect(changed.metadata.annotations).toEqual({ theirs: "kept" });
  expect(changed.spec.tls).toEqual([{ hosts: ["other.shape.test"], secretName: "wildcard" }]);
});

test.concurrent(
  "withdrawing a port leaves other exposures and the chart's own objects exactly as they are",
  async () => {
    const scope = await agentIn("withdraw");
    const metadata = { namespace: scope.namespace, name: "chart" };
    const bucket = { path: "/", pathType: "Prefix", backend: { resource: { kind: "Bucket", name: "static" } } };
    await client.create(Service, { metadata, spec: { ports: [{ port: 8081 }] } });
    await client.create(Ingress, {
      metadata,
      spec: {
        rules: [{ host: "bare.test" }, { host: "static.test", http: { paths: [bucket] } }],
        tls: [{ hosts: ["static.test"] }],
      },
    });
    const chart = await objectsIn(scope);
    await exposePort(8082, { ...scope, autoName: "kept" });
    const before = await objectsIn(scope);

    await Promise.all([exposePort(8081, { ...scope, autoName: "brief" }), disclosePort(8081, scope)]);
    await unexposePort(8081, scope);
    await unexposePort(8082, { ...scope, owner: { kind: "Deployment", name: "another" } });
    expect(await objectsIn(scope)).toEqual(before);
    expect(await hostsIn(scope)).toEqual({ 8082: ["kept-withdraw.apps.test"] });
    await unexposePort(8082, scope);
    expect(await objectsIn(scope)).toEqual(chart);
  },
);

test.concurrent("a refusal names its cause and changes nothing", async () => {
  const [scope, neighbour] = await Promise.all([agentIn("refused"), agentIn("neighbour")]);
  await exposePort(8090, { ...neighbour, hosts: ["neighbour.test"] });
  await exposePort(8090, { ...scope, hosts: ["mine.test"] });
  const before = await objectsIn(scope);
  const reading = allow("apps", ["deployments"], ["get"]);
  const ingresses = (...verbs) => allow(Ingress.group, ["ingresses"], ["get", "create", "patch", "delete", ...verbs]);
  const services = allow("", ["services"], ["get"]);
  const hosts = ["free.test"];
  for (const [port, options, problem] of [
    [8091, { hosts: ["free.test", "mine.test"] }, /mine.test is taken by Ingress "refused\/port-8090-web-/],
    [8090, { hosts: ["neighbour.test"] }, /taken by Ingress "neighbour\//],
    ...[0, 65_536, 80.5, "80"].map((bad) => [bad, { hosts }, /whole number from 1 to 65535/]),
    [8091, {}, /no host/],
    [8091, { hosts: ["http://free.test"] }, /not a host name/],
    [8091, { hosts, selector: {} }, /`selector`/],
    [8091, { hosts, selector: { "not a label": "x" } }, /spec.selector/],
    [8091, { hosts, ingressClassName: "Not Valid" }, /ingressClassName/],
    [8091, { hosts, owner: { kind: "Deployment", name: "absent" } }, /no Deployment "refused\/absent"/],
    [
      8091,
      { hosts, kubeconfig: await kubeconfigWith(cluster, [reading, services, ingresses()]) },
      /`list` on ingresses/,
    ],
    [
      8091,
      { hosts, kubeconfig: await kubeconfigWith(cluster, [reading, services, ingresses("list")]) },
      /\(403\).*services/,
    ],
  ]) {
    await expect(exposePort(port, { ...scope, ...options })).rejects.toThrow(problem);
  }
  expect(await objectsIn(scope)).toEqual(before);
});

test.concurrent("an object that has the name but not the mark is neither taken over nor deleted", async () => {
  const scope = await agentIn("foreign");
  await exposePort(8100, { ...scope, autoName: "ui" });
  const [, { metadata }] = await objectsIn(scope);
  const foreign = await client.patch(Service, metadata, { metadata: { labels: null } });
  await unexposePort(8100, scope);
  await expect(exposePort(8100, { ...scope, autoName: "ui" })).rejects.toMatchObject({ code: "OBJECT_TAKEN" });
  expect(await objectsIn(scope)).toEqual([foreign]);
});

test.concurrent("when the second write fails, the first is taken back", async () => {
  const scope = await agentIn("undone");
  await exposePort(8110, { ...scope, autoName: "first", annotations: { turn: "1" } });
  const failServices = ({ method, url }, answer) =>
    method === "PATCH" && url.includes("/services/") && !url.includes("dryRun") && answer.writeHead(500).end();
  await withRelay(scope, failServices, async (failing) => {
    for (const port of [8110, 8111]) {
      const options = { ...failing, autoName: "second", annotations: { turn: "2" } };
      await expect(exposePort(port, options)).rejects.toThrow(/\(500\)/);
    }
  });
  expect(await hostsIn(scope)).toEqual({ 8110: ["first-undone.apps.test"] });
  expect((await objectsIn(scope)).map(({ metadata }) => metadata.annotations)).toEqual([{ turn: "1" }, undefined]);
  expect(await exposePort(8110, { ...scope, autoName: "third" })).toEqual(["third-undone.apps.test"]);
});

test.concurrent("of several that ask for one host at once, exactly one gets it", async () => {
  const scope = await agentIn("race");
  const ports = [8120, 8121, 8122];
  const outcomes = await Promise.allSettled(ports.map((port) => exposePort(port, { ...scope, hosts: ["race.test"] })));
  expect(outcomes.map(({ reason }) => reason?.code).sort()).toEqual(["HOST_TAKEN", "HOST_TAKEN", undefined]);
  expect(await hostsIn(scope)).toEqual({ [ports[outcomes.findIndex(({ value }) => value)]]: ["race.test"] });
  expect(await objectsIn(scope)).toHaveLength(2);
});
