import { createHash } from "node:crypto";
import type { ManagedFieldsEntry, Manifest, OwnerReference } from "@spokewise/api";
import type { KubeClient } from "@spokewise/kube";
import { fieldsOf, type FieldSet } from "../fields/field-set.js";
import { project } from "../fields/projection.js";
import type { LiveObject } from "../live/live-object.js";
import type { Sharer } from "../sharing.js";

/** What one write needs to know. */
export interface Writing {
  client: KubeClient;
  live: LiveObject;
  owner: OwnerReference;
  sharers: readonly Sharer[];
  hubHash: string;
  /** Whether the work's status says that this generation of the manifest has been applied. */
  appliedBefore: boolean;
  signal: AbortSignal;
}

/** How one manifest is written. Both writes also set the owner reference. */
export interface Strategy {
  create(writing: Writing): Promise<Manifest>;
  /** Unset if existing objects are left alone. */
  maintain?: {
    /** Changes whenever `update` might have something to do. */
    digest(object: Manifest, writing: Writing): string;
    update(object: Manifest, writing: Writing): Promise<Manifest>;
  };
}

/** OCM's agent writes under the name of its program, which is `registration-operator` in a singleton klusterlet. */
export const isWorkAgent = ({ manager = "", subresource }: ManagedFieldsEntry): boolean =>
  !subresource && /^(work|work-agent.*|registration-operator)$/.test(manager);

export const entriesOf = (object: Manifest): ManagedFieldsEntry[] => object.metadata.managedFields ?? [];

/** Fields of the content, the labels and the annotations. Owners and finalizers follow rules of their own. */
export function contentFields({ "f:metadata": metadata, "f:status": status, ...content }: FieldSet = {}): FieldSet {
  const kept = Object.entries(metadata ?? {}).filter(([key]) => key === "f:labels" || key === "f:annotations");
  return kept.length > 0 ? { ...content, "f:metadata": Object.fromEntries(kept) } : content;
}

/** Covers a manifest, what the object holds of it, and the fields we own, which betray a later manifest's leftovers. */
export function digestOf(
  wanted: unknown,
  object: Manifest,
  ours: readonly ManagedFieldsEntry[],
  more: unknown,
): string {
  const held = project(wanted, object, fieldsOf(entriesOf(object)));
  const text = JSON.stringify([object.metadata.uid, wanted, held, contentFields(fieldsOf(ours)), more]);
  return createHash("sha256").update(text).digest("base64url").slice(0, 12);
}
