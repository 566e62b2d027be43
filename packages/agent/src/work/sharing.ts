import { isDeleting, type Kind, type ManifestWork, type ObjectRef } from "@spokewise/api";
import { recordNameOf, type WorkContext } from "./context.js";
import { isReadOnly, settingsFor } from "./manifest-configs.js";
import { manifestsOf, namesOf } from "./target.js";

/** Another work that wants an object, and its manifest for it. */
export interface Sharer {
  work: ManifestWork;
  manifest: unknown;
}

// A cluster-scoped object is the same one whatever namespace its manifest names.
const keyOf = ({ group, kind }: Pick<Kind, "group" | "kind">, name: string, namespace = "*"): string =>
  `${group}/${kind}/${namespace}/${name}`;

function keysOf(manifest: unknown): string[] {
  const names = namesOf(manifest);
  return [keyOf(names, names.name), keyOf(names, names.name, names.namespace)];
}

/** The works that write this object, other than the one with the record `except`. */
export function sharersOf(context: WorkContext, except: string, kind: Kind, ref: ObjectRef): Sharer[] {
  const key = keyOf(kind, ref.name, ref.namespace);
  const id = { group: kind.group, resource: kind.plural, ...ref };
  return context.works
    .index("manifests", (work) => manifestsOf(work).flatMap(keysOf))
    .get(key)
    .filter((work) => recordNameOf(context, work) !== except && !isDeleting(work) && !isReadOnly(settingsFor(work, id)))
    .map((work) => ({ work, manifest: manifestsOf(work).find((manifest) => keysOf(manifest).includes(key)) }));
}
