import { Node, sumQuantities, type KubeObject } from "@spokewise/api";
import type { Informer } from "@spokewise/kube";
import { watchSpoke, type ClusterContext } from "./context.js";

/** An object with only the metadata that a cache needs. */
export const bare = ({
  apiVersion,
  kind,
  metadata: { name, namespace, uid, resourceVersion },
}: KubeObject): KubeObject => ({
  apiVersion,
  kind,
  metadata: { name, namespace, uid, resourceVersion },
});

/** Caches only the size of each node. Most of a Node is its list of images. */
export function watchNodes({ spoke, signal }: ClusterContext): Informer<Node> {
  const transform = (node: Node): Node => ({
    ...bare(node),
    spec: { unschedulable: node.spec?.unschedulable },
    status: { capacity: node.status?.capacity, allocatable: node.status?.allocatable },
  });
  return watchSpoke(spoke, Node, { transform }, signal);
}

export const isSchedulable = ({ spec }: Node): boolean => !spec?.unschedulable;

/** Each resource, summed over the nodes. */
export function totalOf(nodes: readonly Node[], field: "capacity" | "allocatable"): Record<string, string> {
  const lists = nodes.map(({ status }) => status?.[field] ?? {});
  const names = new Set(lists.flatMap((list) => Object.keys(list)));
  return Object.fromEntries([...names].map((name) => [name, sumQuantities(lists.map((list) => list[name] ?? 0))]));
}
