import { filter, map, type Observable } from "rxjs";
import { jsonEqual, type KubeObject } from "@spokewise/api";
import type { Informer } from "../cache/informer.js";

/** The objects that come, go, or change in what `read` takes from them. */
export function changesIn<T extends KubeObject>(informer: Informer<T>, read: (object: T) => unknown): Observable<T> {
  return informer.changes$.pipe(
    filter(({ object, previous }) => !previous || !jsonEqual(read(object), read(previous))),
    map(({ object }) => object),
  );
}

export const nameOf = ({ metadata }: KubeObject): string => metadata.name;
export const namespaceOf = ({ metadata }: KubeObject): string => metadata.namespace ?? "";
