import type { KubeObject, Manifest } from "./object.js";

/** Where the API serves objects of type `T`. Pass one to a client or informer, and the types follow. */
export interface Kind<T extends KubeObject = Manifest> {
  readonly group: string;
  readonly version: string;
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
  readonly namespaced: boolean;
  /** Never set: it only carries the type. */
  readonly type?: T;
}

export function parseApiVersion(apiVersion: string): { group: string; version: string } {
  const slash = apiVersion.indexOf("/");
  return { group: apiVersion.slice(0, Math.max(slash, 0)), version: apiVersion.slice(slash + 1) };
}

/** Describes a kind, such as a custom resource of your own. */
export function defineKind<T extends KubeObject = Manifest>(
  names: Pick<Kind, "apiVersion" | "kind" | "plural" | "namespaced">,
): Kind<T> {
  return { ...parseApiVersion(names.apiVersion), ...names };
}
