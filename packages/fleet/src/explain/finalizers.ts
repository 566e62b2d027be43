import { describe, type KubeObject } from "@spokewise/api";
import { quoted } from "@spokewise/api/wording";
import { age } from "../model/states.js";
import { broken, command, type Fault } from "./chain.js";

export const deletedAgo = ({ metadata }: KubeObject, now: number): string =>
  `It was deleted ${age(metadata.deletionTimestamp ?? "", now)} ago, and has the finalizers ${quoted(metadata.finalizers ?? [])}.`;

/** The fault of an object on the hub that a finalizer other than `ours` holds, if one does. */
export function foreignFinalizer(object: KubeObject, ours: readonly string[], now: number): Fault | undefined {
  const { name, namespace, finalizers = [] } = object.metadata;
  const foreign = finalizers.filter((finalizer) => !ours.includes(finalizer));
  if (foreign.length === 0) return undefined;
  const kind = object.kind.toLowerCase();
  const edit = namespace
    ? command`kubectl -n ${namespace} edit ${kind} ${name}`
    : command`kubectl edit ${kind} ${name}`;
  return broken(
    `${describe(object)} is held by the finalizer ${quoted(foreign)}.`,
    [deletedAgo(object, now)],
    `Check the controller that owns the finalizer. If that is gone for good, remove the finalizer with ${edit}, which skips its clean-up.`,
  );
}
