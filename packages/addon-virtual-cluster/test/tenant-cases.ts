// What a tenant sees of its cluster, and what the spoke gets for it.
import { Resolver } from "node:dns/promises";
import { once } from "node:events";
import { createServer, request } from "node:https";
import { expect, test } from "@jest/globals";
import { ConfigMap, Deployment, Job, Node, Pod, Secret, Service } from "@spokewise/api";
import { KubeClient } from "@spokewise/kube";
import { listening, soon } from "../../addon-tunnel/test/harness.js";
import { Claim, decodeData, Event } from "../src/kinds.js";
import { hostName, SOURCE_UID } from "../src/kubelet/host-names.js";
import { RENEW_AT } from "../src/kubelet/tokens.js";

const inTenant = (name) => ({ namespace: "default", name });
const onSpoke = (tenant, name) => ({ namespace: `vc-${tenant.name}`, name: hostName(`default/${name}`) });
const podOf = (name, spec = {}, container = {}) => ({
  metadata: inTenant(name),
  spec: { containers: [{ name: "app", image: "app:1", ...container }], ...spec },
});
const statusIs = (tenant, kind, name, status) =>
  soon(async () => {
    const found = await tenant.client.get(kind, inTenant(name));
    expect(found.status).toMatchObject(status);
    return found;
  });
const run = async (tenant, pod) => {
  await tenant.client.create(Pod, pod);
  return statusIs(tenant, Pod, pod.metadata.name, { phase: "Running" });
};
const gone = ({ client }, kind, ref) => soon(async () => expect(await client.find(kind, ref)).toBeUndefined());
const eventsOf = (tenant, name) => tenant.client.list(Event, { fieldSelector: `involvedObject.name=${name}` });
const claimOf = (name) => ({
  metadata: inTenant(name),
  spec: { accessModes: ["ReadWriteMany"], resources: { requests: { storage: "1Gi" } } },
});
const [HOLD, OURS] = ["example.test/hold", "spokewise.io/spoke-copy"];
const PRIVILEGED = podOf(
  "privileged",
  { volumes: [{ name: "data", hostPath: { path: "/srv" } }] },
  { securityContext: { privileged: true } },
);

async function deploy(tenant, name, spec) {
  const labels = { app: name };
  const template = { metadata: { labels }, spec };
  await tenant.client.create(Deployment, {
    metadata: inTenant(name),
    spec: { replicas: 2, selector: { matchLabels: labels }, template },
  });
  const available = expect.arrayContaining([expect.objectContaining({ type: "Available", status: "True" })]);
  await statusIs(tenant, Deployment, name, { availableReplicas: 2, conditions: available });
  return () => tenant.client.list(Pod, { labelSelector: { matchLabels: labels } });
}

export function tenantCases(world) {
  test.concurrent("two tenants' equal Deployments become available through host pods, and stay apart", async () => {
    const { spoke, tenants, parts } = world();
    async function shop(tenant) {
      const [metadata, { client, name }] = [inTenant("shop"), tenant];
      await client.create(ConfigMap, { metadata, data: { owner: name } });
      await client.create(Secret, { metadata, stringData: { owner: name } });
      await client.create(Secret, { metadata: inTenant("unused"), stringData: { owner: name } });
      await client.create(Service, { metadata, spec: { selector: { app: "shop" }, ports: [{ port: 80 }] } });
      await client.create(Claim, claimOf("shop"));
      const volumes = [
        { name: "settings", configMap: { name: "shop" } },
        { name: "data", persistentVolumeClaim: { claimName: "shop" } },
      ];
      const pods = await (
        await deploy(tenant, "shop", podOf("", { volumes }, { envFrom: [{ secretRef: { name: "shop" } }] }).spec)
      )();

      const copy = onSpoke(tenant, "shop");
      const service = await spoke.client.get(Service, copy);
      const selected = await spoke.client.list(Pod, {
        namespace: copy.namespace,
        labelSelector: { matchLabels: service.spec.selector },
      });
      expect(selected.map((pod) => pod.metadata.name).sort()).toEqual(
        pods.map((pod) => onSpoke(tenant, pod.metadata.name).name).sort(),
      );
      expect(selected[0].spec.containers[0].env).toContainEqual({
        name: "SHOP_SERVICE_HOST",
        value: service.spec.clusterIP,
      });
      expect((await spoke.client.get(ConfigMap, copy)).data).toEqual({ owner: name });
      expect(decodeData((await spoke.client.get(Secret, copy)).data)).toEqual({ owner: name });
      expect(await spoke.client.find(Secret, onSpoke(tenant, "unused"))).toBeUndefined();
      const resolver = new Resolver();
      resolver.setServers([`127.0.0.1:${parts.get(name).ports.dns}`]);
      expect(await resolver.resolve4("shop.default.svc.cluster.local")).toEqual([service.spec.clusterIP]);
      await spoke.client.patch(
        Claim,
        copy,
        { status: { phase: "Bound", capacity: { storage: "2Gi" } } },
        { subresource: "status" },
      );
      await statusIs(tenant, Claim, "shop", { phase: "Bound", capacity: { storage: "2Gi" } });
    }
    await Promise.all(tenants.map(shop));

    const [red, blue] = tenants;
    await red.client.patch(ConfigMap, inTenant("shop"), { data: { owner: null, new: "value" } });
    await soon(async () =>
      expect((await spoke.client.get(ConfigMap, onSpoke(red, "shop"))).data).toEqual({ new: "value" }),
    );
    for (const kind of [Deployment, Service, Claim]) await red.client.delete(kind, inTenant("shop"));
    for (const kind of [ConfigMap, Secret, Service, Claim]) {
      await gone(spoke, kind, onSpoke(red, "shop"));
      await spoke.client.get(kind, onSpoke(blue, "shop"));
    }
    await statusIs(blue, Deployment, "shop", { availableReplicas: 2 });
  });

  test.concurrent("a pod's token is for the tenant and not the spoke, is renewed, and goes with the pod", async () => {
    const {
      spoke,
      tenants: [red],
    } = world();
    await run(red, podOf("caller"));
    const ref = onSpoke(red, "caller/tokens");
    const tokenNow = async () => decodeData((await spoke.client.get(Secret, ref)).data)["token-0"];
    const token = await tokenNow();
    const whoAmI = ({ connection }) =>
      new KubeClient({ ...connection, user: { token } }).request({
        method: "POST",
        path: "/apis/authentication.k8s.io/v1/selfsubjectreviews",
        body: {},
      });
    expect((await whoAmI(red)).status.userInfo.username).toBe("system:serviceaccount:default:default");
    await expect(whoAmI(spoke)).rejects.toMatchObject({ status: 401 });
    expect(JSON.stringify((await spoke.client.get(Pod, onSpoke(red, "caller"))).spec.volumes)).not.toContain(
      "serviceAccountToken",
    );

    await spoke.client.patch(Secret, ref, { metadata: { annotations: { [RENEW_AT]: new Date(0).toISOString() } } });
    await soon(async () => expect(await tokenNow()).not.toBe(token));
    await red.client.delete(Pod, inTenant("caller"));
    await Promise.all([
      gone(red, Pod, inTenant("caller")),
      gone(spoke, Pod, onSpoke(red, "caller")),
      gone(spoke, Secret, ref),
    ]);
  });

  test.concurrent("a changed image and label reach the spoke, and its failures and events come back", async () => {
    const {
      spoke,
      tenants: [red],
    } = world();
    const pod = podOf("changing");
    await run(red, { ...pod, metadata: { ...pod.metadata, labels: { old: "before" } } });
    await spoke.node.failImage("app:broken");
    const patch = {
      metadata: { labels: { old: null, new: "after" } },
      spec: { containers: [{ name: "app", image: "app:broken" }] },
    };
    await red.client.patch(Pod, pod.metadata, patch, { type: "strategic" });
    await statusIs(red, Pod, "changing", {
      containerStatuses: [{ state: { waiting: { reason: "ImagePullBackOff" } } }],
    });
    const {
      metadata: { namespace, name, uid, labels },
    } = await spoke.client.get(Pod, onSpoke(red, "changing"));
    expect(Object.values(labels).sort()).toEqual(["after", "default", "true"]);

    const involvedObject = { kind: "Pod", namespace, name, uid };
    await spoke.client.create(Event, {
      metadata: { namespace, name },
      involvedObject,
      type: "Warning",
      reason: "Failed",
      message: `${name} cannot pull`,
    });
    await soon(async () =>
      expect(await eventsOf(red, "changing")).toMatchObject([{ reason: "Failed", message: "changing cannot pull" }]),
    );
  });

  test.concurrent("a Job completes, and a pod that the spoke evicts is replaced", async () => {
    const {
      spoke,
      tenants: [red],
    } = world();
    await red.client.create(Job, {
      metadata: inTenant("once"),
      spec: { template: { spec: podOf("", { restartPolicy: "Never" }).spec } },
    });
    await statusIs(red, Job, "once", { succeeded: 1 });
    const [{ metadata }] = await (await deploy(red, "evicted", podOf("").spec))();
    await spoke.client.delete(Pod, onSpoke(red, metadata.name));
    await gone(red, Pod, metadata);
    await statusIs(red, Deployment, "evicted", { availableReplicas: 2 });
  });

  test.concurrent("a claim that vanishes from the store keeps its data, for the next of its name", async () => {
    const {
      spoke,
      tenants: [red],
    } = world();
    const copy = () => spoke.client.get(Claim, onSpoke(red, "precious"));
    await red.client.create(Claim, claimOf("precious"));
    const { uid } = (await soon(copy)).metadata;
    // As a restored store would show it: gone, and never seen being deleted.
    await red.client.patch(Claim, inTenant("precious"), { metadata: { finalizers: [HOLD] } });
    await soon(async () =>
      expect((await red.client.get(Claim, inTenant("precious"))).metadata.finalizers).toContain(OURS),
    );
    await red.client.delete(Claim, inTenant("precious"));
    await red.client.patch(Claim, inTenant("precious"), { metadata: { finalizers: null } });
    await gone(red, Claim, inTenant("precious"));

    const next = await red.client.create(Claim, claimOf("precious"));
    await soon(async () => expect((await copy()).metadata.annotations[SOURCE_UID]).toBe(next.metadata.uid));
    expect((await copy()).metadata).toMatchObject({ uid });
    expect((await copy()).metadata.deletionTimestamp).toBeUndefined();
  });

  test.concurrent("an ephemeral volume never mounts a claim that is not its pod's", async () => {
    const {
      tenants: [red],
    } = world();
    await red.client.create(Claim, claimOf("scratch-data"));
    const volumes = [{ name: "data", ephemeral: { volumeClaimTemplate: { spec: claimOf("").spec } } }];
    const { apiVersion, kind, metadata } = await red.client.create(Pod, podOf("scratch", { volumes }));
    await statusIs(red, Pod, "scratch", { phase: "Pending", reason: "WaitingForClaim" });
    const ownerReferences = [{ apiVersion, kind, name: metadata.name, uid: metadata.uid }];
    await red.client.patch(Claim, inTenant("scratch-data"), { metadata: { ownerReferences } });
    await statusIs(red, Pod, "scratch", { phase: "Running" });
  });

  test.concurrent("a tenant is told why a pod does not run", async () => {
    const {
      tenants: [red],
    } = world();
    await soon(() =>
      expect(red.client.create(Pod, PRIVILEGED, { dryRun: true })).rejects.toThrow(
        /does not allow .*hostPath.*privileged/,
      ),
    );
    await red.client.create(Pod, podOf("greedy", {}, { resources: { requests: { memory: "65Gi" } } }));
    await statusIs(red, Pod, "greedy", {
      phase: "Pending",
      reason: "RefusedBySpoke",
      message: expect.stringMatching(/"greedy".*exceeded quota/),
    });
    await red.client.delete(Pod, inTenant("greedy"));
    await gone(red, Pod, inTenant("greedy"));

    await red.client.create(Pod, podOf("picky", { nodeSelector: { disk: "ssd" } }));
    await statusIs(red, Pod, "picky", { reason: "Unschedulable", message: expect.stringContaining("disk=ssd") });
    await red.client.patch(Node, { name: "virtual-kubelet" }, { metadata: { labels: { disk: "ssd" } } });
    expect((await statusIs(red, Pod, "picky", { phase: "Running" })).status.reason).toBeUndefined();

    await red.client.create(Service, {
      metadata: inTenant("public"),
      spec: { type: "NodePort", selector: { a: "b" }, ports: [{ port: 80 }] },
    });
    await soon(async () =>
      expect(await eventsOf(red, "public")).toMatchObject([{ message: expect.stringContaining("no node ports") }]),
    );
  });

  test.concurrent(
    "logs and exec pass from the tenant's API to the copy's node, for that API server alone",
    async () => {
      const {
        spoke,
        tenants: [red],
        tls,
        issue,
        parts,
      } = world();
      const server = createServer({ cert: tls.cert, key: tls.key }, ({ url }, response) => response.end(url));
      server.on("upgrade", ({ url }, socket) => {
        socket.write(
          `HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: SPDY/3.1\r\nX-Asked: ${url}\r\n\r\n`,
        );
        socket.pipe(socket);
      });
      const node = await listening(server);
      try {
        const status = {
          addresses: [{ type: "InternalIP", address: node.host }],
          daemonEndpoints: { kubeletEndpoint: { Port: node.port } },
        };
        await spoke.client.patch(Node, { name: "simulated-node" }, { status }, { subresource: "status" });
        await run(red, podOf("talker"));
        const [path, copy] = ["/api/v1/namespaces/default/pods/talker", `vc-red/${onSpoke(red, "talker").name}/app`];
        expect(await red.client.request({ method: "GET", path: `${path}/log?tailLines=3` })).toBe(
          `/containerLogs/${copy}?tailLines=3`,
        );

        const options = await red.client.httpOptions(`${path}/exec?command=a%20b&command=c%26d&stdin=true`);
        const headers = { ...options.headers, connection: "Upgrade", upgrade: "SPDY/3.1" };
        const [response, socket] = await once(request({ ...options, method: "POST", headers }).end(), "upgrade", {
          signal: AbortSignal.timeout(15_000),
        });
        expect(response.headers["x-asked"]).toBe(`/exec/${copy}?command=a+b&command=c%26d&input=1`);
        socket.write("there and back");
        expect(String((await once(socket, "data"))[0])).toBe("there and back");
        socket.destroy();

        const call = async (name, path) => {
          const { certPem, keyPem } = name ? await issue(name, "client") : {};
          const user = name ? { cert: { pem: certPem }, key: { pem: keyPem } } : {};
          return new KubeClient({
            server: `https://127.0.0.1:${parts.get("red").ports.kubelet}`,
            ca: { pem: tls.ca },
            user,
          }).request({ method: "GET", path });
        };
        await expect(call(undefined, "/containerLogs/default/talker/app")).rejects.toMatchObject({
          code: "KUBE_UNREACHABLE",
        });
        await expect(call("front-proxy", "/containerLogs/default/talker/app")).rejects.toMatchObject({ status: 403 });
        for (const other of [
          "/containerLogs/vc-red/vc-red-server-0/etcd",
          "/containerLogs/default/talker/other",
          "/pods",
        ])
          await expect(call("kube-apiserver", other)).rejects.toMatchObject({ status: 404 });
      } finally {
        node.stop();
      }
    },
  );
}

export function restartCase(world) {
  test.concurrent(
    "a kubelet that restarts loses nothing, catches up, and refuses what its webhook missed",
    async () => {
      const {
        spoke,
        tenants: [, blue],
        parts,
        startKubelet,
      } = world();
      await Promise.all(["kept", "deleted", "lost", "replaced"].map((name) => run(blue, podOf(name))));
      const uidOf = async (name) => (await spoke.client.get(Pod, onSpoke(blue, name))).metadata.uid;
      const [kept, replaced] = [await uidOf("kept"), await uidOf("replaced")];

      await parts.get("blue").stop();
      for (const name of ["deleted", "replaced"])
        await blue.client.delete(Pod, inTenant(name), { gracePeriodSeconds: 0 });
      await spoke.client.delete(Pod, onSpoke(blue, "lost"), { gracePeriodSeconds: 0 });
      await blue.client.delete(Node, { name: "virtual-kubelet" });
      for (const pod of [podOf("replaced"), PRIVILEGED]) await blue.client.create(Pod, pod);
      await startKubelet(blue);

      await statusIs(blue, Pod, "replaced", { phase: "Running" });
      await statusIs(blue, Pod, "privileged", { phase: "Pending", reason: "NotAllowed" });
      await Promise.all([gone(spoke, Pod, onSpoke(blue, "deleted")), gone(blue, Pod, inTenant("lost"))]);
      for (const name of ["privileged", "lost"])
        expect(await spoke.client.find(Pod, onSpoke(blue, name))).toBeUndefined();
      expect([await uidOf("kept"), (await uidOf("replaced")) === replaced]).toEqual([kept, false]);
    },
  );
}
