import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { DaemonSet, Deployment, Job, Node, Pod, StatefulSet } from "@spokewise/api";
import { waitForObject } from "@spokewise/kube";
import { startConnectedCluster } from "../src/connected-cluster.js";
import { FAILING_IMAGES, SIMULATED_NODE, startSimulatedNode } from "../src/simulated-node/index.js";

let cluster, client, node;

beforeAll(async () => {
  cluster = await startConnectedCluster({ name: "simulated" });
  client = cluster.client;
  node = await startSimulatedNode(cluster);
});

afterAll(async () => {
  await node?.stop();
  await cluster?.stop();
});

const until = (kind, ref, done) => waitForObject(cluster, kind, ref, done, { timeoutMs: 60_000 });
const holds = (object, type) => object?.status?.conditions?.some((c) => c.type === type && c.status === "True");

async function run(kind, name, spec = {}) {
  const namespace = "default";
  const labels = { app: name };
  const restartPolicy = kind === Job ? "Never" : "Always";
  const template = { metadata: { labels }, spec: { restartPolicy, containers: [{ name: "main", image: name }] } };
  const selector = kind === Job ? undefined : { matchLabels: labels };
  await client.create(kind, { metadata: { name, namespace }, spec: { selector, template, ...spec } });
  return { name, namespace };
}

const podsOf = ({ name, namespace }) => client.list(Pod, { namespace, labelSelector: { matchLabels: { app: name } } });

test.concurrent.each([
  { kind: Deployment, name: "deployment", spec: { replicas: 2 }, field: "availableReplicas", want: 2 },
  { kind: StatefulSet, name: "stateful-set", spec: { replicas: 2 }, field: "readyReplicas", want: 2 },
  { kind: DaemonSet, name: "daemon-set", spec: {}, field: "numberAvailable", want: 1 },
  { kind: Job, name: "job", spec: { completions: 2 }, field: "succeeded", want: 2 },
])("a $kind.kind reaches $want $field", async ({ kind, name, spec, field, want }) => {
  const ref = await run(kind, name, spec);
  await until(kind, ref, (object) => object?.status?.[field] === want);
  expect((await podsOf(ref)).map((pod) => pod.spec.nodeName)).toEqual(Array(want).fill(SIMULATED_NODE));
});

test.concurrent("a running Deployment loses its pods to a failing image, and recovers", async () => {
  const ref = await run(Deployment, "flaky");
  await until(Deployment, ref, (deployment) => holds(deployment, "Available"));
  await node.failImage("flaky");
  await until(Deployment, ref, (deployment) => !holds(deployment, "Available"));
  expect((await podsOf(ref))[0].status.containerStatuses[0].state.waiting.reason).toBe("ImagePullBackOff");
  await node.restoreImage("flaky");
  await until(Deployment, ref, (deployment) => holds(deployment, "Available"));
});

test.concurrent("a Job with a failing image fails", async () => {
  await node.failImage("doomed");
  const ref = await run(Job, "doomed", { backoffLimit: 0 });
  await until(Job, ref, (job) => holds(job, "Failed"));
  expect((await podsOf(ref)).map((pod) => pod.status.phase)).toEqual(["Failed"]);
});

test.concurrent("a deleted pod goes without waiting out its grace period", async () => {
  const ref = await run(Deployment, "brief");
  await until(Deployment, ref, (deployment) => holds(deployment, "Available"));
  const [pod] = await podsOf(ref);
  await client.delete(Pod, pod.metadata, { gracePeriodSeconds: 3600 });
  expect(await until(Pod, pod.metadata, (found) => !found)).toBeUndefined();
});

test("the annotation on the Node, as a person types it, is the list of failing images", async () => {
  const annotate = (value) =>
    client.patch(Node, { name: SIMULATED_NODE }, { metadata: { annotations: { [FAILING_IMAGES]: value } } });
  await annotate("other:1, typed ,");
  const spec = { containers: [{ name: "main", image: "typed" }] };
  const { metadata } = await client.create(Pod, { metadata: { name: "typed", namespace: "default" }, spec });
  const pod = await until(Pod, metadata, (found) => found?.status.containerStatuses);
  expect(pod.status.phase).toBe("Pending");
  await node.restoreImage("typed");
  await until(Pod, metadata, (found) => holds(found, "Ready"));
  expect((await client.get(Node, { name: SIMULATED_NODE })).metadata.annotations[FAILING_IMAGES]).toBe("other:1");
  await expect(node.failImage("a,b")).rejects.toMatchObject({ code: "IMAGE_INVALID" });
});

test("a deleted Node comes back, Ready and labelled as simulated", async () => {
  const ref = { name: SIMULATED_NODE };
  const { uid } = (await client.get(Node, ref)).metadata;
  await client.delete(Node, ref);
  const back = await until(Node, ref, (found) => found && found.metadata.uid !== uid && !found.spec.taints);
  expect(holds(back, "Ready")).toBe(true);
  expect(back.metadata.labels["spokewise.io/simulated"]).toBe("true");
});
