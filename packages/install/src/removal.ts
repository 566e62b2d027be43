import { describe, type KubeObject } from "@spokewise/api";
import { ignoreNotFound, type DeleteOptions } from "@spokewise/kube";
import { findLive, kindOf } from "./ownership.js";
import { waitFor, type Session } from "./session.js";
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
