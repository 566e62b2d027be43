import { of, merge } from "rxjs";
import { Node } from "@spokewise/api/public";
import { keysOf, type Controller } from "@spokewise/kube/public";
import { timestamp } from "../kinds.js";
import { DEFAULT_PODS, NODE_NAME } from "./config.js";
import type { KubeletContext } from "./context.js";
import { FIELD_MANAGER } from "./host-names.js";

const ARCHITECTURES: Record<string, string> = { x64: "amd64", ppc64: "ppc64le" };

/** Keeps the tenant's one Node, which stands for all that the spoke will give it. */
export function nodeController({ tenant, config }: KubeletContext, port: () => number): Controller {
  const nodes = tenant.informers.of(Node, { name: NODE_NAME });
  const architecture = ARCHITECTURES[process.arch] ?? process.arch;
  const labels = {
    "kubernetes.io/hostname": NODE_NAME,
    "kubernetes.io/os": "linux",
    "kubernetes.io/arch": architecture,
    ...config.nodeSelector,
  };
  const { cpu, memory, pods = DEFAULT_PODS } = config.limits;
  const options = { fieldManager: FIELD_MANAGER, force: true };
  /** The Node's version after our last write, which needs no answer. */
  let written: string | undefined;
  return {
    name: "node",
    keys$: merge(
      of(NODE_NAME),
      keysOf(nodes, () => NODE_NAME),
    ),
    async reconcile(name) {
      const found = nodes.get({ name });
      if (found && found.metadata.resourceVersion === written) return;
      const { metadata } = await tenant.client.apply(Node, { metadata: { name, labels } }, options);
      const capacity = { cpu, memory, pods } as Record<string, unknown> as Record<string, string>;
      const lastTransitionTime = metadata.creationTimestamp ?? timestamp(tenant.clock.now());
      const message = "Its pods run on the spoke that hosts this cluster.";
      const status = {
        capacity,
        allocatable: capacity,
        addresses: [{ type: "InternalIP", address: config.addresses.kubelet }],
        // Kubernetes spells this one field with a capital.
        daemonEndpoints: { kubeletEndpoint: { Port: port() } },
        conditions: [{ type: "Ready", status: "True", reason: "KubeletReady", message, lastTransitionTime }],
        nodeInfo: { kubeletVersion: config.version, operatingSystem: "linux", architecture },
      } as Node["status"];
      const stored = await tenant.client.apply(
        Node,
        { metadata: { name }, status },
        { ...options, subresource: "status" },
      );
      written = stored.metadata.resourceVersion;
    },
  };
}
