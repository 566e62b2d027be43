import {
  ClusterRole,
  describe,
  isDeleting,
  keyOf,
  wholesFirst,
  type AppliedManifestWork,
  type AppliedResource,
  type Manifest,
} from "@spokewise/api";
import { isConflict, isNotFound } from "@spokewise/kube";
import type { WorkContext } from "./context.js";
import type { LiveObject } from "./live/live-object.js";
import { ownsObject } from "./manifest-configs.js";
import { isOwnedBy, recordsOwning, referenceTo, setOwner } from "./ownership.js";
import { inRanks } from "./ranks.js";
import { explain } from "./redaction.js";
import { mayAdopt, sharersOf } from "./sharing.js";

export interface Release {
  record: AppliedManifestWork;
  /** Whether the entry's object is to stay on the spoke. */
  keeps(entry: AppliedResource): boolean;
  signal: AbortSignal;
}

export interface Released {
  /** The entries that have to stay in the inventory. */
  remaining: AppliedResource[];
  /** What is being waited for, one sentence per object. */
  obstacles: string[];
  /** The objects whose next change may let the release go on. */
  awaited: LiveObject[];
  /** Whether to look again although no object changes. */
  retry: boolean;
}

interface Obstacle {
  message: string;
  live?: LiveObject;
  retry?: boolean;
}

const ATTEMPTS = 4;

/** Says what a terminating object waits for. */
export function describeTermination(object: Manifest): string {
  const { spec, status } = object as { spec?: { finalizers?: string[] }; status?: { conditions?: Manifest[] } };
  const isNamespace = object.kind === "Namespace" && object.apiVersion === "v1";
  const finalizers = [...(object.metadata.finalizers ?? []), ...((isNamespace && spec?.finalizers) || [])];
  if (finalizers.length === 0) return `${describe(object)} is terminating`;
  const remarks = isNamespace ? (status?.conditions ?? []).filter((condition) => condition.status === "True") : [];
  const details = remarks.map(({ message }) => ` (${String(message)})`).join("");
  return `${describe(object)} is held by finalizer ${finalizers.join(", ")}${details}`;
}

async function releaseObject(
  context: WorkContext,
  release: Release,
  entry: AppliedResource,
  live: LiveObject,
): Promise<Obstacle | undefined> {
  const { record, signal } = release;
  const { client } = context.spoke;
  const owner = referenceTo(record);
  const object = await live.read(signal);
  // The reference decides, not the recorded UID, which is behind if the agent died just after creating the object.
  if (!object || !isOwnedBy(object, owner)) return undefined;

  const sharers = sharersOf(context, owner.name, live.kind, live.ref).map(({ work }) => work);
  if (release.keeps(entry) || recordsOwning(object).length > 1 || sharers.some((work) => !ownsObject(work, entry))) {
    await setOwner({ client, live, owner, signal }, object, false);
    return undefined;
  }
  if (isDeleting(object)) return { live, message: describeTermination(object) };
  const heir = sharers.find((work) => mayAdopt(context, work, entry));
  if (heir) {
    const message = `${describe(object)} is moving to work "${heir.metadata.name}", which has not applied it yet`;
    return { live, retry: true, message };
  }

  // With the version as well, a work that has just adopted the object does not lose it.
  const { uid, resourceVersion } = object.metadata;
  const preconditions = { uid, resourceVersion };
  const lingering = await live.write(() => client.delete(live.kind, live.ref, { preconditions, signal }));
  const left = lingering && (await live.read(signal));
  return left && { live, message: describeTermination(left) };
}

async function releaseEntry(
  context: WorkContext,
  release: Release,
  entry: AppliedResource,
): Promise<Obstacle | undefined> {
  let live: LiveObject | undefined;
  for (let attempt = 1; ; attempt++) {
    try {
      const kind = await context.spoke.client.discovery.findResource(entry);
      if (!kind) return undefined;
      const ref = kind.namespaced ? { namespace: entry.namespace, name: entry.name } : { name: entry.name };
      live = context.objects.follow(release.record.metadata.name, kind, ref);
      return await releaseObject(context, release, entry, live);
    } catch (error) {
      release.signal.throwIfAborted();
      if ((isConflict(error) || isNotFound(error)) && attempt < ATTEMPTS) continue;
      const cause = explain(error, await live?.read(release.signal).catch(() => undefined));
      return { live, retry: true, message: `${entry.resource} "${keyOf(entry)}" cannot be removed: ${cause}` };
    }
  }
}

async function readRole(
  context: WorkContext,
  { record, signal }: Release,
  entry: AppliedResource,
): Promise<Manifest | undefined> {
  try {
    const kind = await context.spoke.client.discovery.findResource(entry);
    return kind && (await context.objects.follow(record.metadata.name, kind, { name: entry.name }).read(signal));
  } catch {
    // Releasing the entry meets the same error, and reports it.
    return undefined;
  }
}

/** The entries in the order of their release. Those of one stage go together. */
async function stagesOf(
  context: WorkContext,
  release: Release,
  entries: readonly AppliedResource[],
): Promise<AppliedResource[][]> {
  const deleted = entries.filter((entry) => !release.keeps(entry));
  const listed = deleted.filter(
    ({ group, resource }) => group === ClusterRole.group && resource === ClusterRole.plural,
  );
  const roles = await Promise.all(listed.map((entry) => readRole(context, release, entry)));
  const ranks = inRanks(deleted, (entry) => entry).reverse();
  const [first = [], ...later] = ranks.flatMap((rank) => wholesFirst(rank, (entry) => roles[listed.indexOf(entry)]));
  return [[...entries.filter((entry) => release.keeps(entry)), ...first], ...later];
}

/** Lets go of inventory entries in reverse order, so that an operator outlives the resources that it has to finalize. */
export async function releaseEntries(
  context: WorkContext,
  release: Release,
  entries: readonly AppliedResource[],
): Promise<Released> {
  const stages = await stagesOf(context, release, entries);
  for (const [index, stage] of stages.entries()) {
    const outcomes = await Promise.all(stage.map((entry) => releaseEntry(context, release, entry)));
    const obstacles = outcomes.filter((outcome) => outcome !== undefined);
    if (obstacles.length === 0) continue;
    return {
      remaining: [...stage.filter((_, at) => outcomes[at]), ...stages.slice(index + 1).flat()],
      obstacles: obstacles.map(({ message }) => message),
      awaited: obstacles.flatMap(({ live }) => live ?? []),
      retry: obstacles.some(({ retry }) => retry),
    };
  }
  return { remaining: [], obstacles: [], awaited: [], retry: false };
}
