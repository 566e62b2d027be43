import {
  formatSelector,
  SpokewiseError,
  type Kind,
  type KubeObject,
  type LabelSelector,
  type ObjectRef,
} from "@spokewise/api";

/** Which objects of a kind to list or watch. */
export interface Selection {
  /** All namespaces if unset. */
  namespace?: string;
  /** Only objects of this name. RBAC rules with `resourceNames` allow just such lists. */
  name?: string;
  labelSelector?: LabelSelector;
  fieldSelector?: string;
  /** Asks for `metadata` alone, which spares memory and keeps Secrets' data on the server. */
  metadataOnly?: boolean;
}

// An empty name would address the whole collection, and `..` or a slash some other object.
function segment(text: string | undefined, role: string): string {
  if (typeof text === "string" && !/^\.{0,2}$|[/%]/.test(text)) return encodeURIComponent(text);
  const problem = text
    ? `${JSON.stringify(text)} is not valid: it may not be "." or "..", or hold "/" or "%"`
    : "is missing";
  throw new SpokewiseError("NAME_INVALID", `The ${role} ${problem}. Correct it in the object.`, { terminal: true });
}

export function versionPath({ group, version }: { group: string; version: string }): string {
  return `${group ? `/apis/${segment(group, "API group")}` : "/api"}/${segment(version, "API version")}`;
}

export function collectionPath(kind: Kind<KubeObject>, namespace?: string): string {
  const scope =
    kind.namespaced && namespace !== undefined
      ? `/namespaces/${segment(namespace, `namespace of a ${kind.kind}`)}`
      : "";
  return `${versionPath(kind)}${scope}/${segment(kind.plural, "resource")}`;
}

export function objectPath(kind: Kind<KubeObject>, { namespace = "", name }: ObjectRef, subresource?: string): string {
  return [collectionPath(kind, namespace), segment(name, `name of a ${kind.kind}`), subresource]
    .filter(Boolean)
    .join("/");
}

export function selectionQuery({ name, labelSelector = {}, fieldSelector }: Selection): Record<string, string> {
  const byName = name === undefined ? undefined : `metadata.name=${name.replace(/[\\,=]/g, "\\$&")}`;
  return {
    labelSelector: formatSelector(labelSelector),
    fieldSelector: [byName, fieldSelector].filter(Boolean).join(","),
  };
}

/** The headers that ask for a selection's form: `list` for a list, else for watch events. */
export function selectionHeaders({ metadataOnly }: Selection, list: boolean): Record<string, string> {
  const as = `PartialObjectMetadata${list ? "List" : ""}`;
  return metadataOnly ? { accept: `application/json;as=${as};g=meta.k8s.io;v=v1,application/json` } : {};
}
