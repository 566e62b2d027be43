import { ClusterManagementAddOn, describe, ManagedClusterAddOn, type KubeObject } from "@spokewise/api";
import { ignoreNotFound, type DeleteOptions } from "@spokewise/kube";
import { findLive, kindOf, stubOf } from "./ownership.js";
import { waitFor, type Plan, type Session } from "./session.js";
import { sample } from "./wording.js";

/** The metadata of a resource's objects, in whichever version is served. None if the resource is not. */
export async function listResource(
  { client }: Session,
  resource: { group: string; resource: string },
  namespace?: string,
): Promise<KubeObject[]> {
  const kind = await client.discovery.findResource(resource);
  return (kind && (await client.list(kind, { namespace, metadataOnly: true }).catch(ignoreNotFound))) ?? [];
}

export async function deleteAll(
  session: Session,
  objects: readonly KubeObject[],
  options?: DeleteOptions,
): Promise<void> {
  await Promise.all(
    objects.map(async (object) => session.client.delete(await kindOf(session, object), object.metadata, options)),
  );
}

export async function dropFinalizers(session: Session, object: KubeObject): Promise<void> {
  const patch = { metadata: { finalizers: null } };
  await session.client.patch(await kindOf(session, object), object.metadata, patch).catch(ignoreNotFound);
}

export function waitUntilGone(session: Session, goal: string, objects: readonly KubeObject[]): Promise<void> {
  let left = objects;
  return waitFor(session, goal, async () => {
    left = (await findLive(session, left)).filter((object) => object !== undefined);
    return left.length > 0 ? `${sample(left.map(describe))} remaining` : undefined;
  });
}

/** Plans to take an addon off every cluster while its manager still runs. It gives the number of those clusters. */
export async function planDisabling(session: Session, addon: string): Promise<Plan<number>> {
  const named = async ({ group, plural }: { group: string; plural: string }): Promise<KubeObject[]> =>
    (await listResource(session, { group, resource: plural })).filter(({ metadata }) => metadata.name === addon);
  const [definitions, addons] = await Promise.all([named(ClusterManagementAddOn), named(ManagedClusterAddOn)]);
  return {
    objects: [...definitions, ...addons].map(stubOf),
    async run() {
      // The definition goes first, or its placements would enable the addon again. The manager sees the addons out.
      await deleteAll(session, definitions);
      await deleteAll(session, addons);
      await waitUntilGone(session, "the addon to be removed", [...definitions, ...addons]);
      return addons.length;
    },
  };
}
