import { MANAGED_BY_LABEL, MANAGED_BY_SPOKEWISE, type Kind, type KubeObject, type ObjectRef } from "@spokewise/api";

type Content<T> = Omit<T, keyof KubeObject>;

/** An object with the label that lets `uninstall` take it away again. */
export function installed<T extends KubeObject>(kind: Kind<T>, ref: ObjectRef, content: Content<NoInfer<T>>): T {
  const metadata = { ...ref, labels: { [MANAGED_BY_LABEL]: MANAGED_BY_SPOKEWISE } };
  return { apiVersion: kind.apiVersion, kind: kind.kind, metadata, ...content } as KubeObject as T;
}
