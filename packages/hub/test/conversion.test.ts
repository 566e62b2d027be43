// The tests share the two CRDs, so they run in order.
import { execFile } from "node:child_process";
import { randomInt } from "node:crypto";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { afterAll, afterEach, beforeAll, expect, test } from "@jest/globals";
import {
  ClusterManagementAddOn,
  ClusterManagementAddOnV1alpha1,
  controllerReference,
  CustomResourceDefinition,
  HUB_NAMESPACE,
  MANAGED_BY_LABEL,
  ManagedClusterAddOn,
  ManagedClusterAddOnV1alpha1,
  Namespace,
  Secret,
  Service,
} from "@spokewise/api";
import { hubCrds } from "@spokewise/api/crds";
import { ensurePrograms } from "@spokewise/control-plane";
import { installCrds, Supervisor, type ConnectionConfig } from "@spokewise/kube";
import { eventually, quietLogger, startConnectedCluster, type ConnectedCluster } from "@spokewise/sandbox";
import { loopbackPort } from "../src/conversion/address.js";
import { conversionComponent, type ConversionOptions } from "../src/conversion/component.js";
import { CONVERSION_PORT, CONVERSION_SECRET, CONVERTED_CRDS } from "../src/conversion/names.js";
import { CONVERSION_NAMESPACE_RULES, CONVERSION_RULES } from "../src/conversion/rights.js";
import { answersOn } from "../src/conversion/server.js";
import { restrictedUser } from "./restricted-user.js";

let hub: ConnectedCluster;
let connection: ConnectionConfig;
const replicas: Supervisor[] = [];

beforeAll(async () => {
  hub = await startConnectedCluster({ name: "hub", crds: hubCrds() });
  await hub.client.create(Namespace, { metadata: { name: HUB_NAMESPACE } });
  connection = await restrictedUser(hub, "conversion", CONVERSION_RULES, CONVERSION_NAMESPACE_RULES);
});
afterEach(() => Promise.all(replicas.splice(0).map((replica) => replica.stop())));
afterAll(() => hub?.stop());

async function start(options?: ConversionOptions) {
  const replica = new Supervisor({ logger: quietLogger() }).run(conversionComponent(connection, options));
  replicas.push(replica);
  await replica.whenReady();
  return replica;
}

const soon = <T>(check: () => T | Promise<T>) => eventually(check, { timeoutMs: 20_000 });
const crds = () => Promise.all(CONVERTED_CRDS.map((name) => hub.client.get(CustomResourceDefinition, { name })));
const published = async () => (await crds())[1]!.spec.conversion!.webhook!.clientConfig!;
const label = (value: string) =>
  Promise.all(
    CONVERTED_CRDS.map((name) =>
      hub.client.patch(CustomResourceDefinition, { name }, { metadata: { labels: { [MANAGED_BY_LABEL]: value } } }),
    ),
  );
const logs = { namespace: "default", name: "logs" };
const converts = async () => {
  expect((await hub.client.get(ManagedClusterAddOnV1alpha1, logs)).spec?.installNamespace).toBe("logging");
  expect((await hub.client.get(ClusterManagementAddOnV1alpha1, logs)).spec?.supportedConfigs).toHaveLength(2);
};

test("another installer's CRDs are not touched", async () => {
  await label("another");
  const before = await crds();
  await (await start()).stop();
  expect(await crds()).toEqual(before);
  expect(await hub.client.find(Secret, CONVERSION_SECRET)).toBeUndefined();
  await label("spokewise");
});

test("v1alpha1 YAML applies with kubectl, twice, and reads back in both versions", async () => {
  await start();
  await soon(() =>
    Promise.all([hub.client.list(ClusterManagementAddOnV1alpha1), hub.client.list(ManagedClusterAddOnV1alpha1)]),
  );
  const { kubectl } = await ensurePrograms(["kubectl"]);
  const file = fileURLToPath(new URL("v1alpha1-addon.yaml", import.meta.url));
  const flags = ["--kubeconfig", hub.kubeconfig, "--cache-dir", hub.dir, "apply", "-f", file];
  const apply = async (...more: string[]) => (await promisify(execFile)(kubectl, [...flags, ...more])).stdout;
  expect((await apply()).match(/created/g)).toHaveLength(3);
  expect((await apply()).match(/unchanged/g)).toHaveLength(3);
  expect((await apply("--server-side")).match(/serverside-applied/g)).toHaveLength(3);

  const [old, stored] = [
    await hub.client.get(ClusterManagementAddOnV1alpha1, logs),
    await hub.client.get(ClusterManagementAddOn, logs),
  ];
  expect(stored.spec?.defaultConfigs?.[0]).toMatchObject({ resource: "addontemplates", name: "logs-v1" });
  // Written back as v1beta1, it still has the field that only v1alpha1 knows.
  await hub.client.replace(ClusterManagementAddOn, { ...stored, metadata: { ...stored.metadata, labels: { a: "b" } } });
  expect((await hub.client.get(ClusterManagementAddOnV1alpha1, logs)).spec).toEqual(old.spec);
  expect(old.spec?.addOnConfiguration).toEqual({ crdName: "logconfigs.example.com" });
  await converts();
});

test("a v1beta1 addon is the same after it is read and written as v1alpha1", async () => {
  await start();
  await soon(converts);
  const metadata = { namespace: "default", name: "modern" };
  await hub.client.create(ManagedClusterAddOn, {
    metadata,
    spec: { configs: [{ group: "", resource: "configmaps", name: "a" }] },
  });
  const registrations = [{ type: "kubeClient", kubeClient: { driver: "token", subject: { user: "u" } } }];
  const before = await hub.client.patch(
    ManagedClusterAddOn,
    metadata,
    { status: { registrations } },
    { subresource: "status" },
  );
  const old = await hub.client.get(ManagedClusterAddOnV1alpha1, metadata);
  expect(old.status).toMatchObject({
    kubeClientDriver: "token",
    registrations: [{ signerName: "kubernetes.io/kube-apiserver-client" }],
  });
  await hub.client.replace(ManagedClusterAddOnV1alpha1, await hub.client.replace(ManagedClusterAddOnV1alpha1, old), {
    subresource: "status",
  });
  const { spec, status } = await hub.client.get(ManagedClusterAddOn, metadata);
  expect({ spec, status }).toEqual({ spec: before.spec, status: before.status });
});

test("installing again leaves conversion as it is", async () => {
  const before = (await crds()).map(({ spec }) => spec);
  await installCrds(hub, hubCrds());
  expect((await crds()).map(({ spec }) => spec)).toEqual(before);
});

test("a second process on the machine leaves the address to the first, and takes over when that ends", async () => {
  const first = await start();
  const before = await published();
  await start();
  expect(await published()).toEqual(before);
  await first.stop();
  await soon(converts);
  expect(await published()).toEqual({ caBundle: before.caBundle, url: expect.not.stringContaining(before.url!) });
});

test("with the webhook down, v1beta1, the garbage collector and namespace deletion work", async () => {
  const { client } = hub;
  const replica = await start();
  await soon(converts);
  await client.create(Namespace, { metadata: { name: "leaving" } });
  await client.create(ManagedClusterAddOnV1alpha1, {
    metadata: { namespace: "leaving", name: "old" },
    spec: { installNamespace: "a" },
  });
  await replica.stop();
  await hub.stopApiServer();
  await hub.startApiServer();

  await expect(client.get(ManagedClusterAddOnV1alpha1, logs)).rejects.toThrow("conversion webhook");
  const owner = await client.apply(ClusterManagementAddOn, { metadata: { name: "owner" }, spec: {} });
  const metadata = { namespace: "default", name: "owned", ownerReferences: [controllerReference(owner)] };
  await client.create(ManagedClusterAddOn, { metadata, spec: {} });
  const old = { namespace: "leaving", name: "old" };
  await client.patch(ManagedClusterAddOn, old, { status: { namespace: "a" } }, { subresource: "status" });
  // The one exception: apply has to compare with fields that were last written as v1alpha1.
  await expect(
    client.apply(ManagedClusterAddOn, { metadata: { ...logs, labels: { a: "b" } }, spec: {} }),
  ).rejects.toThrow("conversion webhook");

  await Promise.all([
    client.delete(ClusterManagementAddOn, owner.metadata),
    client.delete(Namespace, { name: "leaving" }),
  ]);
  await eventually(
    async () => {
      expect((await client.list(ManagedClusterAddOn)).map((addon) => addon.metadata.name)).toEqual(["logs", "modern"]);
      expect(await client.find(Namespace, { name: "leaving" })).toBeUndefined();
    },
    { timeoutMs: 60_000 },
  );
});

test("the certificate and its CA are renewed with no failed request", async () => {
  await hub.client.delete(Secret, CONVERSION_SECRET);
  await start({ lifetimeMs: 12_000 });
  await start({ lifetimeMs: 12_000 });
  await soon(converts);
  const files = async () => (await hub.client.get(Secret, CONVERSION_SECRET)).data!;
  const before = await files();
  for (let renewed = false; !renewed;) {
    const now = await files();
    renewed = now["ca.crt"] !== before["ca.crt"] && now["tls.crt"] !== before["tls.crt"] && "next-ca.crt" in now;
    // The API server keeps its connection, so a new handshake is tried too.
    const config = await published();
    expect(await answersOn(loopbackPort(config)!, Buffer.from(config.caBundle!, "base64").toString())).toBe(true);
    await converts();
  }
}, 40_000);

test("a Service takes over from loopback, and a local process then leaves it alone", async () => {
  // With no kube-proxy here, only a Service that names an address leads anywhere.
  const host = `127.${randomInt(1, 255)}.${randomInt(255)}.${randomInt(1, 255)}`;
  const metadata = { namespace: HUB_NAMESPACE, name: "webhook" };
  await hub.client.create(Service, { metadata, spec: { type: "ExternalName", externalName: host } });
  await hub.client.delete(Secret, CONVERSION_SECRET);
  await start({ service: "webhook", listen: { host, port: CONVERSION_PORT } });
  await start();
  await soon(converts);
  expect(await published()).toEqual({
    caBundle: expect.any(String),
    service: { ...metadata, port: 9443, path: "/convert" },
  });
});
