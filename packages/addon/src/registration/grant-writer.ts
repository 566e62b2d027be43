import { isDeleting, jsonEqual, type KubeObject } from "@spokewise/api";
import { statusOf, type Informer, type KubeClient } from "@spokewise/kube";
import type { Grant } from "./grants.js";

const substanceOf = ({ metadata, rules, aggregationRule, roleRef, subjects }: Grant): unknown => ({
  owners: metadata.ownerReferences ?? [],
  labels: metadata.labels,
  rules,
  aggregationRule,
  roleRef,
  subjects,
});

/** Makes a role or binding exactly `wanted`, apart from other people's labels and annotations. */
export async function writeGrant(
  client: KubeClient,
  cache: Informer<Grant>,
  wanted: Grant,
  signal: AbortSignal,
): Promise<void> {
  const current = cache.get(wanted.metadata);
  const { labels, annotations, finalizers } = current?.metadata ?? {};
  const metadata = { ...wanted.metadata, labels: { ...labels, ...wanted.metadata.labels }, annotations, finalizers };
  const merged = { ...wanted, metadata };
  if (current && jsonEqual(substanceOf(current), substanceOf(merged))) return;
  try {
    // For these kinds a PUT also creates, so one request covers an object that lost its labels and left the cache.
    await client.replace(cache.kind, merged, { signal });
  } catch (error) {
    // A binding cannot be pointed at another role.
    const live = statusOf(error) === 422 ? await client.find(cache.kind, metadata, { signal }) : undefined;
    if (!live || jsonEqual(live.roleRef, wanted.roleRef)) throw error;
    await removeCached(client, cache, live, signal);
    await client.create(cache.kind, wanted, { signal });
  }
}

/** Deletes this very object, and not one that has taken its name since. */
export async function removeCached<T extends KubeObject>(
  client: KubeClient,
  { kind }: Informer<T>,
  object: T,
  signal: AbortSignal,
): Promise<void> {
  if (isDeleting(object)) return;
  await client.delete(kind, object.metadata, { preconditions: { uid: object.metadata.uid }, signal });
}
