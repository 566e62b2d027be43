import { AppliedManifestWork, WORK_FIELD_MANAGER, type Manifest, type OwnerReference } from "@spokewise/api";
import type { KubeClient } from "@spokewise/kube";
import type { LiveObject } from "./live/live-object.js";

export function referenceTo({ metadata: { name, uid = "" } }: AppliedManifestWork): OwnerReference {
  return { apiVersion: AppliedManifestWork.apiVersion, kind: AppliedManifestWork.kind, name, uid };
}

/** The records that own an object. */
export const recordsOwning = (object: Manifest | undefined): OwnerReference[] =>
  (object?.metadata.ownerReferences ?? []).filter(
    ({ apiVersion, kind }) => kind === AppliedManifestWork.kind && apiVersion === AppliedManifestWork.apiVersion,
  );

export const isOwnedBy = (object: Manifest, owner: OwnerReference): boolean =>
  recordsOwning(object).some(({ uid }) => uid === owner.uid);

/** `references` with or without `owner`. One to an earlier record of the same name goes either way. */
export function withOwner(
  references: readonly OwnerReference[] | undefined,
  owner: OwnerReference,
  owned: boolean,
): OwnerReference[] | undefined {
  const kept = (references ?? []).filter(({ kind, name, uid }) =>
    uid === owner.uid ? owned : kind !== owner.kind || name !== owner.name,
  );
  if (owned && !kept.some(({ uid }) => uid === owner.uid)) kept.push(owner);
  return kept.length > 0 ? kept : undefined;
}

/** Adds or removes the reference, and fails with a conflict if the object has changed since it was read. */
export function setOwner(
  { client, live, owner, signal }: { client: KubeClient; live: LiveObject; owner: OwnerReference; signal: AbortSignal },
  object: Manifest,
  owned: boolean,
): Promise<Manifest> {
  const ownerReferences = withOwner(object.metadata.ownerReferences, owner, owned);
  const wanted = { ...object, metadata: { ...object.metadata, ownerReferences } };
  return live.write(() => client.update(live.kind, object, wanted, { fieldManager: WORK_FIELD_MANAGER, signal }));
}
