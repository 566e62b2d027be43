import { merge } from "rxjs";
import { isDeleting, keyOf, type Node, parseKey, Pod } from "@spokewise/api";
import { type Controller, ignoreNotFound, type Informer, keysOf, objectPath, type Runtime } from "@spokewise/kube";
import { failingImagesOf } from "./failing-images.js";
import { SIMULATED_NODE } from "./node.js";
import { podStatusOf } from "./pod-status.js";

const isSchedulable = (pod: Pod) => !pod.spec?.nodeName && !pod.spec?.schedulingGates?.length && !isDeleting(pod);

const isInGracePeriod = ({ metadata }: Pod) =>
  "deletionGracePeriodSeconds" in metadata && metadata.deletionGracePeriodSeconds !== 0;

/** Stands in for the scheduler and the kubelet. */
export function podController({ client, clock, informers }: Runtime, nodes: Informer<Node>): Controller {
  const pods = informers.of(Pod);
  const everyPod = () => pods.list().map(({ metadata }) => keyOf(metadata));

  function bind({ metadata }: Pod, signal: AbortSignal) {
    const { name, uid } = metadata;
    const body = { apiVersion: "v1", kind: "Binding", metadata: { name, uid }, target: { name: SIMULATED_NODE } };
    return client.request({ method: "POST", path: objectPath(Pod, metadata, "binding"), body, signal });
  }

  async function advance(pod: Pod, node: Node, signal: AbortSignal) {
    if (isSchedulable(pod)) return bind(pod, signal);
    if (pod.spec?.nodeName !== SIMULATED_NODE) return;
    if (isInGracePeriod(pod)) {
      const preconditions = { uid: pod.metadata.uid };
      return client.delete(Pod, pod.metadata, { gracePeriodSeconds: 0, preconditions, signal });
    }
    return client.updateStatus(Pod, pod, podStatusOf(pod, failingImagesOf(node), clock.now()), { signal });
  }

  return {
    name: "simulated-pods",
    keys$: merge(keysOf(pods), keysOf(nodes, everyPod)),
    async reconcile(key, { signal }) {
      const pod = pods.get(parseKey(key));
      const node = nodes.get({ name: SIMULATED_NODE });
      if (pod && node) await advance(pod, node, signal).catch(ignoreNotFound);
    },
  };
}
