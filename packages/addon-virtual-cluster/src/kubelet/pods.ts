// Stands in for the tenant's scheduler and kubelet. All its state is in the two API servers, so it can restart at any time.
import { merge } from "rxjs";
import { ConfigMap, Node, Pod, Secret, Service } from "@spokewise/api/public";
import {
  isConflict,
  isNotFound,
  keysOf,
  KubeApiError,
  type Controller,
  type ReconcileResult,
} from "@spokewise/kube/public";
import { Claim, type Container } from "../kinds.js";
import { keyOf, refOf } from "../names.js";
import { NODE_NAME, type KubeletConfig } from "./config.js";
import { Copies, graceOf, type KubeletContext } from "./context.js";
import { rewording, warn } from "./events.js";
import { isMadeFor, sourceOf, tokensKey } from "./host-names.js";
import { translatePod } from "./host-pod.js";
import type { Mirror } from "./mirror.js";
import { patchFor, stamped } from "./pod-changes.js";
import { endedStatus, hasEnded, hasStarted, mirroredStatus, waitingStatus } from "./pod-status.js";
import { podRefusal } from "./policy.js";
import { addressBook, serviceVariables } from "./services.js";
import { ensureTokens } from "./tokens.js";
import type { VolumeMirrors } from "./volumes.js";

/** The keys of a pod and of all that it names. */
export function keysIn(pod: Pod, config: KubeletConfig): string[] {
  const { configMaps, secrets } = translatePod(pod, config);
  const claims = (pod.spec?.volumes ?? []).flatMap(({ persistentVolumeClaim: claim }) => claim?.claimName ?? []);
  return [keyOf(pod.metadata), ...configMaps, ...secrets, ...claims.map((name) => keyOf({ ...pod.metadata, name }))];
}

/** Why the Node cannot take a pod. */
function obstacleTo({ spec }: Pod, node: Node | undefined): string | undefined {
  if (!node || node.spec?.unschedulable) return `Node ${NODE_NAME} is cordoned, or is not registered.`;
  const unmet = Object.entries(spec?.nodeSelector ?? {}).find(([key, value]) => node.metadata.labels?.[key] !== value);
  return unmet && `Node ${NODE_NAME} does not have the label ${unmet.join("=")}.`;
}

export function podController(context: KubeletContext, mirrors: VolumeMirrors & { services: Mirror }): Controller {
  const { tenant, host, config } = context;
  const [pods, services] = [tenant.informers.of(Pod), tenant.informers.of(Service)];
  const nodes = tenant.informers.of(Node, { name: NODE_NAME });
  const [copies, secrets] = [new Copies(context, Pod), new Copies(context, Secret)];
  const addressOf = addressBook(context);
  const unbound = pods.index("unbound", ({ spec }) => (spec?.nodeName ? [] : [""]));
  const setStatus = (pod: Pod, status: Pod["status"]): Promise<Pod> => tenant.client.updateStatus(Pod, pod, status);

  async function hold(pod: Pod, type: string, reason: string, message: string): Promise<void> {
    if (pod.status?.message !== message) await warn(context, pod, reason, message);
    await setStatus(pod, waitingStatus(pod, type, reason, message, tenant.clock.now()));
  }

  async function bind(pod: Pod): Promise<void> {
    const { metadata, spec } = pod;
    if (metadata.deletionTimestamp || spec?.schedulingGates?.length || spec?.schedulerName !== "default-scheduler")
      return;
    const obstacle = obstacleTo(pod, nodes.get({ name: NODE_NAME }));
    if (obstacle) return hold(pod, "PodScheduled", "Unschedulable", obstacle);
    const { namespace, name, uid } = metadata;
    const body = { apiVersion: "v1", kind: "Binding", metadata: { name, uid }, target: { name: NODE_NAME } };
    await tenant.client.request({ method: "POST", path: `/api/v1/namespaces/${namespace}/pods/${name}/binding`, body });
  }

  async function variablesFor({ metadata, spec }: Pod): Promise<Record<string, string>> {
    const linked = spec?.enableServiceLinks ? services.list(metadata.namespace) : [];
    // One that the spoke refuses has its own warning, and does not hold pods up.
    const missing = linked.filter((service) => !addressOf(service));
    await Promise.allSettled(missing.map((service) => mirrors.services.sync(keyOf(service.metadata))));
    const links = linked.flatMap((service) => {
      const address = addressOf(service);
      return address ? Object.entries(serviceVariables(service.metadata.name, address, service.spec?.ports ?? [])) : [];
    });
    // Without these, the node would name the spoke's API server.
    const api = serviceVariables("kubernetes", config.addresses.apiServer, [{ name: "https", port: 443 }]);
    return { ...Object.fromEntries(links), ...api };
  }

  /** The names of the variables that a container takes from whole ConfigMaps and Secrets. */
  const importedBy = (namespace: string | undefined, { envFrom = [] }: Container): string[] =>
    envFrom.flatMap(({ prefix = "", configMapRef, secretRef }) => {
      const ref = { namespace, name: (configMapRef ?? secretRef)?.name ?? "" };
      const source = configMapRef ? tenant.informers.of(ConfigMap).get(ref) : tenant.informers.of(Secret).get(ref);
      return Object.keys(source?.data ?? {}).map((name) => prefix + name);
    });

  /** Until it is the pod's own, the claim of that name may be that of the pod before, with that one's data. */
  async function hasOwnClaims({ metadata, spec }: Pod): Promise<boolean> {
    for (const { name } of spec?.volumes?.filter(({ ephemeral }) => ephemeral) ?? []) {
      const ref = { namespace: metadata.namespace, name: `${metadata.name}-${name}` };
      const owners = tenant.informers.of(Claim).get(ref)?.metadata.ownerReferences;
      if (!owners?.some(({ uid }) => uid === metadata.uid) || !(await mirrors.claims.sync(keyOf(ref)))) return false;
    }
    return true;
  }

  async function start(pod: Pod): Promise<ReconcileResult | void> {
    const refusal = pod.spec && podRefusal(pod.spec);
    if (refusal) return hold(pod, "Ready", "NotAllowed", refusal);
    const imported = (container: Container): string[] => importedBy(pod.metadata.namespace, container);
    const {
      pod: wanted,
      configMaps,
      secrets: read,
      tokens,
    } = translatePod(pod, config, await variablesFor(pod), imported);
    try {
      if (!(await hasOwnClaims(pod))) {
        await hold(pod, "Ready", "WaitingForClaim", "An ephemeral volume has no claim yet that belongs to this pod.");
        return { retry: true };
      }
      // A container reads its variables once, so what it reads must be there and be current.
      const synced = await Promise.all([
        ...[...configMaps].map((key) => mirrors.configMaps.sync(key)),
        ...[...read].map((key) => mirrors.secrets.sync(key)),
      ]);
      if (synced.includes(false)) return { retry: true };
      await ensureTokens(context, secrets, pod, tokens);
      await host.client.create(Pod, stamped(wanted));
    } catch (error) {
      if (!(error instanceof KubeApiError) || isConflict(error)) throw error;
      await hold(pod, "Ready", "RefusedBySpoke", rewording(keysIn(pod, config))(error.serverMessage));
      return { retry: true };
    }
  }

  async function follow(pod: Pod, copy: Pod): Promise<ReconcileResult | void> {
    if (pod.metadata.deletionTimestamp) await copies.remove(copy, graceOf(pod));
    if (hasEnded(pod)) return hasEnded(copy) ? undefined : copies.remove(copy);
    await setStatus(
      pod,
      mirroredStatus(pod, copy, (text) => rewording(keysIn(pod, config))(text), tenant.clock.now()),
    );
    if (pod.metadata.deletionTimestamp || hasEnded(copy)) return;
    // The spoke is evicting it. Its controller should make another now, and not when the grace period is over.
    if (copy.metadata.deletionTimestamp) return evict(pod);

    const { pod: wanted, tokens } = translatePod(pod, config);
    // First, so that a change that the spoke refuses does not let them expire.
    const requeueAfterMs = await ensureTokens(context, secrets, pod, tokens);
    const patch = patchFor(copy, wanted);
    try {
      if (patch) await host.client.patch(Pod, copy.metadata, patch, { type: "strategic" });
    } catch (error) {
      if (!(error instanceof KubeApiError) || isConflict(error) || isNotFound(error)) throw error;
      await warn(context, pod, "RefusedBySpoke", rewording(keysIn(pod, config))(error.serverMessage));
      return { retry: true };
    }
    return { requeueAfterMs };
  }

  async function evict({ metadata }: Pod, gracePeriodSeconds?: number): Promise<void> {
    await tenant.client.delete(Pod, metadata, { gracePeriodSeconds, preconditions: { uid: metadata.uid } });
  }

  async function advance(key: string): Promise<ReconcileResult | void> {
    const [pod, copy, tokens] = [pods.get(refOf(key)), copies.at(key), secrets.at(tokensKey(key))];
    // Its successor waits until it has gone, so that two of one name never run together.
    if (copy && !(pod && isMadeFor(copy, pod))) return copies.remove(copy);
    if (tokens && (!pod || hasEnded(pod))) await secrets.remove(tokens);
    if (!pod) return;
    if (!pod.spec?.nodeName) return bind(pod);
    if (pod.spec.nodeName !== NODE_NAME) return;
    if (copy) return follow(pod, copy);
    if (pod.metadata.deletionTimestamp) {
      if (!hasEnded(pod)) await setStatus(pod, endedStatus(pod, tenant.clock.now()));
      return graceOf(pod) > 0 ? evict(pod, 0) : undefined;
    }
    if (hasEnded(pod)) return;
    // It ran and is gone. As when a node is lost, it is not run a second time.
    return hasStarted(pod) ? evict(pod) : start(pod);
  }

  const ownerOf = (secret: Secret): string | undefined => /^([^/]+\/[^/]+)\/tokens$/.exec(sourceOf(secret) ?? "")?.[1];
  return {
    name: "pods",
    keys$: merge(
      keysOf(pods),
      keysOf(copies.informer, sourceOf),
      keysOf(secrets.informer, ownerOf),
      keysOf(nodes, () => unbound.get("").map(({ metadata }) => keyOf(metadata))),
    ),
    // What has gone meanwhile brings its key up again.
    reconcile: (key) =>
      advance(key).catch((error: unknown) => (isNotFound(error) ? { retry: true } : Promise.reject(error as Error))),
  };
}
