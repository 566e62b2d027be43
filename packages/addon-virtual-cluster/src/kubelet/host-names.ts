// How a tenant's objects are named and marked on the spoke.
import type { KubeObject, ObjectMeta } from "@spokewise/api/public";
import { keyOf, sha256 } from "../names.js";

/** On every object that the kubelet makes. */
export const COPY_LABEL = "spokewise.io/tenant-object";
export const NAMESPACE_LABEL = "spokewise.io/tenant-namespace";
/** The `namespace/name` and UID of what an object was made for, and a hash of what was written. */
const SOURCE = "spokewise.io/source";
export const SOURCE_UID = "spokewise.io/source-uid";
export const WRITTEN = "spokewise.io/written";
export const FIELD_MANAGER = "spokewise-virtual-kubelet";

/**
 * The spoke's name for a tenant's `namespace/name`. The hash tells objects apart, and the rest is for people.
 * The operator's names start with `vc-`, so no tenant can name one of its objects.
 */
export function hostName(key: string): string {
  const readable = key.slice(0, 36).replace(/[^a-z0-9]+/g, "-");
  return `t-${readable}-${sha256(key).slice(0, 24)}`.replace(/-+/g, "-");
}

/** Under keys of our own, a tenant's labels match no selector of the operator's or the spoke's. */
export const hostLabelKey = (key: string): string => `tenant.spokewise.io/${sha256(key).slice(0, 32)}`;

export const hostLabels = (namespace = "", labels: Record<string, string> = {}): Record<string, string> => ({
  ...Object.fromEntries(Object.entries(labels).map(([key, value]) => [hostLabelKey(key), value])),
  [NAMESPACE_LABEL]: namespace,
});

/** The tenant's annotations are never copied, since they can ask the spoke's controllers for anything. */
export function hostMetadata(
  namespace: string,
  { metadata }: KubeObject,
  key = keyOf(metadata),
): Required<Pick<ObjectMeta, "name" | "namespace" | "labels" | "annotations">> {
  return {
    namespace,
    name: hostName(key),
    labels: { [COPY_LABEL]: "true" },
    annotations: { [SOURCE]: key, [SOURCE_UID]: metadata.uid ?? "" },
  };
}

export const sourceOf = ({ metadata }: KubeObject): string | undefined => metadata.annotations?.[SOURCE];

/** False for what was made for an earlier object of the same name. */
export const isMadeFor = (copy: KubeObject, source: KubeObject): boolean =>
  copy.metadata.annotations?.[SOURCE_UID] === source.metadata.uid;

/** No object has a key of three parts, so this Secret's name is nobody else's. */
export const tokensKey = (podKey: string): string => `${podKey}/tokens`;
