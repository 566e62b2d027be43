import { isDeleting, type Pod, timestamp } from "@spokewise/api";
import { FAILING_IMAGES } from "./failing-images.js";

type PodStatus = NonNullable<Pod["status"]>;
type ContainerStatus = NonNullable<PodStatus["containerStatuses"]>[number];
type ContainerState = NonNullable<ContainerStatus["state"]>;
type Container = NonNullable<Pod["spec"]>["containers"][number];

const KILLED = 137;

/** What a kubelet would report once the pod had settled. Given its own result, it returns the same. */
export function podStatusOf(pod: Pod, failingImages: ReadonlySet<string>, now: number): PodStatus {
  const { spec, status = {} } = pod;
  if (!spec || status.phase === "Succeeded" || status.phase === "Failed") return status;
  const time = timestamp(now);
  const startedAt = status.startTime ?? time;
  const completes = spec.restartPolicy === "Never" || spec.restartPolicy === "OnFailure";
  const fails = ({ image = "" }: Container) => failingImages.has(image);
  const exited = (exitCode: number, message?: string): ContainerState => {
    const reason = exitCode === 0 ? "Completed" : "Error";
    return { terminated: { exitCode, reason, ...(message && { message }), startedAt, finishedAt: startedAt } };
  };

  function stateOf(container: Container, { blocked, staysUp }: { blocked: boolean; staysUp: boolean }): ContainerState {
    if (blocked) return { waiting: { reason: "PodInitializing" } };
    if (fails(container)) {
      const message = `Image "${container.image}" is listed in ${FAILING_IMAGES} on the simulated node.`;
      return completes ? exited(1, message) : { waiting: { reason: "ImagePullBackOff", message } };
    }
    if (isDeleting(pod) && staysUp) return exited(KILLED);
    return staysUp ? { running: { startedAt } } : exited(0);
  }

  const inits = spec.initContainers ?? [];
  const stuckAt = inits.findIndex(fails);
  const initialized = stuckAt < 0;
  const initContainerStatuses = inits.map((container, index) => {
    const isSidecar = container.restartPolicy === "Always";
    const state = stateOf(container, { blocked: !initialized && index > stuckAt, staysUp: isSidecar && !completes });
    return containerStatus(container, state, Boolean(state.running) || state.terminated?.exitCode === 0);
  });
  const containerStatuses = spec.containers.map((container) => {
    const state = stateOf(container, { blocked: !initialized, staysUp: !completes || isDeleting(pod) });
    return containerStatus(container, state, Boolean(state.running));
  });

  const healthy = initialized && !spec.containers.some(fails);
  const containersReady = containerStatuses.every(({ ready }) => ready);
  const gatesOpen = (spec.readinessGates ?? []).every(({ conditionType }) =>
    status.conditions?.some(({ type, status }) => type === conditionType && status === "True"),
  );
  const conditions = {
    Initialized: initialized,
    ContainersReady: containersReady,
    Ready: containersReady && gatesOpen,
  };
  return {
    ...status,
    phase: phaseOf(pod, completes, healthy),
    startTime: startedAt,
    conditions: withConditions(status.conditions, conditions, time),
    containerStatuses,
    ...(inits.length > 0 && { initContainerStatuses }),
  };
}

function phaseOf(pod: Pod, completes: boolean, healthy: boolean): string {
  if (isDeleting(pod)) return "Failed";
  if (completes) return healthy ? "Succeeded" : "Failed";
  // A pod that has run does not go back to Pending.
  return healthy || pod.status?.phase === "Running" ? "Running" : "Pending";
}

function containerStatus({ name, image = "" }: Container, state: ContainerState, ready: boolean): ContainerStatus {
  return { name, image, imageID: "", state, lastState: {}, ready, started: Boolean(state.running), restartCount: 0 };
}

function withConditions(current: PodStatus["conditions"] = [], wanted: Record<string, boolean>, time: string) {
  const ours = Object.entries(wanted).map(([type, holds]) => {
    const status = holds ? "True" : "False";
    const unchanged = current.find((condition) => condition.type === type && condition.status === status);
    return unchanged ?? { type, status, lastTransitionTime: time };
  });
  return [...current.filter(({ type }) => !Object.hasOwn(wanted, type)), ...ours];
}
