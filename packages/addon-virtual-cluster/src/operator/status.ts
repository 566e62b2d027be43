import { type Deployment, type Pod, type Service, type StatefulSet } from "@spokewise/api/public";
import type { ConditionUpdate } from "@spokewise/kube/public";
import { httpsUrl } from "../names.js";
import { addressOf } from "../tenant/pods.js";
import { READY } from "../virtual-cluster.js";

export interface Observed {
  server?: StatefulSet;
  workers?: Deployment;
  /** Those of the control plane and the workers. */
  pods: readonly Pod[];
  /** Why the objects could not all be applied. */
  failure?: string;
}

export const WORKERS_READY = "WorkersReady";

function troubleOf({ metadata, status }: Pod): string | undefined {
  const containers = [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
  const unscheduled = status?.conditions?.find(({ type, status }) => type === "PodScheduled" && status === "False");
  const { reason, message } =
    containers
      .map(({ state }) => state?.waiting)
      .find((waiting) => waiting && !["ContainerCreating", "PodInitializing"].includes(waiting.reason ?? "")) ??
    unscheduled ??
    {};
  return reason && `Pod ${metadata.name}: ${[reason, message].filter(Boolean).join(": ")}`;
}

/** Only pods of the latest revision count. */
function conditionOf(type: string, workload: Deployment | StatefulSet | undefined, pods: Pod[]): ConditionUpdate {
  if (!workload) return { type, status: "False", reason: "NotCreated", message: "It has not been created yet." };
  const { metadata, spec, status } = workload;
  const [wanted, ready] = [spec?.replicas ?? 1, status?.readyReplicas ?? 0];
  const current = status?.observedGeneration === metadata.generation && (status?.updatedReplicas ?? 0) === wanted;
  const progress = `${ready} of ${wanted} pods are ready.`;
  if (current && ready === wanted && (status?.replicas ?? 0) === wanted)
    return { type, status: "True", reason: "Running", message: progress };
  const refusal = status?.conditions?.find((condition) => condition.type === "ReplicaFailure")?.message;
  const trouble = refusal ?? pods.map(troubleOf).find(Boolean);
  if (trouble) return { type, status: "False", reason: "PodsFailing", message: trouble };
  return { type, status: "False", reason: "Starting", message: current ? progress : "Its pods are being made." };
}

export function planConditions({ server, workers, pods, failure }: Observed): ConditionUpdate[] {
  const podsOf = (type: string): Pod[] => pods.filter(({ metadata }) => metadata.labels?.type === type);
  const parts = [
    ["Control plane", conditionOf("ControlPlaneReady", server, podsOf("server"))],
    ["Workers", conditionOf(WORKERS_READY, workers, podsOf("agent"))],
  ] as const;
  const [name, unready] = parts.find(([, { status }]) => status !== "True") ?? [];
  const ready: ConditionUpdate = failure
    ? { type: READY, status: "False", reason: "ApplyFailed", message: failure }
    : unready
      ? { ...unready, type: READY, message: `${name}: ${unready.message}` }
      : { type: READY, status: "True", reason: "Running", message: "Its control plane and its workers run." };
  return [ready, ...parts.map(([, condition]) => condition)];
}

/** Undefined until the Service has an address of the kind that was asked for. */
export function endpointOf(service: Service | undefined, pods: readonly Pod[]): string | undefined {
  if (!service) return undefined;
  if (service.spec?.type === "ClusterIP") return httpsUrl(addressOf(service), 443);
  const [balancer] = service.status?.loadBalancer?.ingress ?? [];
  const node = pods.find(({ metadata }) => metadata.labels?.type === "server")?.status?.hostIP;
  const [host, port] =
    service.spec?.type === "NodePort"
      ? [node, service.spec.ports?.[0]?.nodePort]
      : [balancer?.hostname ?? balancer?.ip, 443];
  return host && port ? httpsUrl(host, port) : undefined;
}
