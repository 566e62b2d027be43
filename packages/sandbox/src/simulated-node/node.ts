import { Node, timestamp } from "@spokewise/api";
import { type Controller, type Draft, type Informer, keysOf, type Runtime } from "@spokewise/kube";

export const SIMULATED_NODE = "simulated-node";

// Admission puts this on every new node, and the node lifecycle controller that would take it off is not running.
const NOT_READY_TAINT = "node.kubernetes.io/not-ready";

function simulatedNode(now: number): Draft<Node> {
  const capacity = { cpu: "16", memory: "64Gi", "ephemeral-storage": "256Gi", pods: "1000" };
  const labels = {
    "spokewise.io/simulated": "true",
    "kubernetes.io/hostname": SIMULATED_NODE,
    "kubernetes.io/os": "linux",
    "kubernetes.io/arch": "amd64",
  };
  const ready = {
    type: "Ready",
    status: "True",
    reason: "Simulated",
    message: "This node is simulated: it reports on pods but runs no containers.",
    lastTransitionTime: timestamp(now),
  };
  return {
    metadata: { name: SIMULATED_NODE, labels },
    status: { capacity, allocatable: capacity, conditions: [ready] },
  };
}

/** Makes the Node exist and accept pods. */
export async function registerNode({ client, clock }: Runtime, found?: Node, signal?: AbortSignal): Promise<void> {
  const node = found ?? (await client.create(Node, simulatedNode(clock.now()), { signal }));
  const taints = node.spec?.taints?.filter(({ key }) => key !== NOT_READY_TAINT);
  if (taints?.length === node.spec?.taints?.length) return;
  await client.update(Node, node, { ...node, spec: { ...node.spec, taints } }, { signal });
}

/** Brings the Node back if someone deletes it. */
export function nodeController(runtime: Runtime, nodes: Informer<Node>): Controller {
  return {
    name: "simulated-node",
    keys$: keysOf(nodes),
    reconcile: (name, { signal }) => registerNode(runtime, nodes.get({ name }), signal),
  };
}
