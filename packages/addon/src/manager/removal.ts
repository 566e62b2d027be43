// What happens between the deletion of a ManagedClusterAddOn and its disappearance.
import {
  ADDON_HOOK_COMPLETED,
  CLUSTER_AVAILABLE,
  hasFinalizer,
  HOOK_PROGRESS_ANNOTATION,
  isDeleting,
  isRecord,
  parseKey,
  timestamp,
  type ManagedClusterAddOn,
  type ManifestWork,
} from "@spokewise/api";
import { findCondition } from "@spokewise/kube";
import type { Delivery } from "../works/delivery.js";
import { NO_PROGRESS, planHooks, type HookProgress } from "../works/hooks.js";
import { hookWorkName, isWorkOf, SIDES, type Side } from "../works/names.js";
import { installationOf, workFor, type Destination } from "../works/plan-works.js";
import type { WorkWriter } from "../works/work-writer.js";
import { refusalOf, removeWorks } from "./deploy.js";
import type { HubView } from "./hub-view.js";
import { HOOK_FINALIZERS, type Pass } from "./pass.js";
import { isOffline } from "./report-health.js";

const TIMEOUT_SECONDS = 3600;

/** In a foreground deletion the garbage collector removes whatever the addon owns, as soon as it is created. */
export const isForegroundDeletion = (addon: ManagedClusterAddOn): boolean => hasFinalizer(addon, "foregroundDeletion");

export const hooksDue = (pass: Pass, side: Side): boolean =>
  isDeleting(pass.addon) && pass.holds(HOOK_FINALIZERS[side]);

const hookWorks = (pass: Pass, side: Side): ManifestWork[] =>
  pass.works(side).filter(({ metadata }) => metadata.name === hookWorkName(installationOf(pass.addon), side));

/** An agent would create a finished hook again if someone deleted it, so its work goes as soon as it is not needed. */
export async function removeSpentHooks(pass: Pass, writer: WorkWriter): Promise<void> {
  const spent = SIDES.filter((side) => !hooksDue(pass, side)).flatMap((side) => hookWorks(pass, side));
  await removeWorks(pass, writer, spent);
}

const isProgress = (value: unknown): value is HookProgress =>
  isRecord(value) && Array.isArray(value.succeeded) && typeof value.failures === "number";

function storedProgress({ metadata }: ManagedClusterAddOn): Partial<Record<Side, HookProgress>> {
  try {
    const stored = JSON.parse(metadata.annotations?.[HOOK_PROGRESS_ANNOTATION] ?? "{}") as object;
    return Object.fromEntries(Object.entries(stored).filter(([, progress]) => isProgress(progress)));
  } catch {
    return {};
  }
}

/** Takes one step. Returns what is outstanding, or undefined when the hooks have succeeded. */
async function advance(
  pass: Pass,
  writer: WorkWriter,
  destination: Destination,
  delivery: Delivery | undefined,
): Promise<string | undefined> {
  const { side, cluster } = destination;
  const now = pass.hub.clock.now();
  const stored = storedProgress(pass.addon);
  const work = hookWorks(pass, side).find(({ metadata }) => metadata.namespace === cluster);
  const progress = stored[side] ?? NO_PROGRESS;
  const step = planHooks({ hooks: delivery?.[side].hooks, work, progress, now, redact: pass.redact });
  switch (step.action) {
    case "finish":
      return undefined;
    case "wait":
      return step.message;
    case "start": {
      const wanted = workFor(destination, hookWorkName(installationOf(pass.addon), side), step.spec);
      if (isForegroundDeletion(pass.addon)) delete wanted.metadata.ownerReferences;
      return (await refusalOf(pass, () => writer.write(wanted, pass.signal))) ?? "The hooks are starting.";
    }
    case "retry": {
      const text = JSON.stringify({ ...stored, [side]: step.progress });
      await pass.writeMetadata({
        annotations: { ...pass.addon.metadata.annotations, [HOOK_PROGRESS_ANNOTATION]: text },
      });
      // Until then the failed pods stay, with their logs.
      const { retryAt = now } = step.progress;
      if (retryAt > now) pass.wakeAt(retryAt);
      else if (work) await writer.remove(work, pass.signal);
      return step.message;
    }
  }
}

/** A cluster that is offline has had no chance to run its hooks, so they wait for it, unless it is leaving too. */
function deadlineOf({ agent, hub, status }: Pass, { cluster: name }: Destination): number {
  const cluster = hub.clusters.get({ name });
  if (cluster && isOffline(cluster) && !isDeleting(cluster)) return Infinity;
  // The wait for the addons that depend on this one does not count.
  const started = findCondition(status, ADDON_HOOK_COMPLETED)?.lastTransitionTime ?? timestamp(hub.clock.now());
  // Nor does the time offline, or the hooks would be given up at the very moment that the cluster returns.
  const returned = cluster && !isDeleting(cluster) && findCondition(cluster, CLUSTER_AVAILABLE)?.lastTransitionTime;
  return (
    Math.max(Date.parse(started), Date.parse(returned || started)) +
    (agent.preDeleteTimeoutSeconds ?? TIMEOUT_SECONDS) * 1000
  );
}

/** `delivery` is the last render that succeeded, if there is one. */
export async function runHooks(
  pass: Pass,
  writer: WorkWriter,
  destinations: readonly Destination[],
  delivery: Delivery | undefined,
): Promise<void> {
  const outstanding: string[] = [];
  for (const side of SIDES.filter((each) => hooksDue(pass, each))) {
    const destination = destinations.find((each) => each.side === side);
    const problem = destination && (await advance(pass, writer, destination, delivery));
    if (!destination || problem === undefined) {
      pass.release(HOOK_FINALIZERS[side]);
      continue;
    }
    const deadline = deadlineOf(pass, destination);
    if (deadline <= pass.hub.clock.now()) {
      pass.hub.logger.warn({ key: pass.key, problem }, "gave up on the pre-delete hooks");
      pass.release(HOOK_FINALIZERS[side]);
      outstanding.push(`${problem} The time for hooks is up, so the addon is removed without them.`);
    } else {
      pass.wakeAt(deadline);
      outstanding.push(
        deadline < Infinity ? `${problem} The addon is removed by ${timestamp(deadline)} regardless.` : problem,
      );
    }
  }
  pass.urgent = true;
  pass.setCondition({
    type: ADDON_HOOK_COMPLETED,
    ...(outstanding.length > 0
      ? { status: "False", reason: "HookManifestIsNotCompleted", message: outstanding.join(" ") }
      : { status: "True", reason: "HookManifestIsCompleted", message: "The pre-delete hooks have succeeded." }),
  });
}

/** Removes the works that outlived their addon because it could not own them. The garbage collector does the rest. */
export async function sweep(hub: HubView, writer: WorkWriter, key: string, signal: AbortSignal): Promise<void> {
  const ref = parseKey(key);
  const installation = { cluster: ref.namespace ?? "", addon: ref.name };
  const hook = hookWorkName(installation, "managed");
  const unowned = hub.worksByAddon
    .get(key)
    .filter((work) => !isDeleting(work) && !work.metadata.ownerReferences?.length)
    .filter((work) => isWorkOf(work, installation, "hosting") || work.metadata.name === hook);
  if (unowned.length === 0 || (await hub.addons.exists(ref, signal))) return;
  for (const work of unowned) await writer.remove(work, signal);
}
