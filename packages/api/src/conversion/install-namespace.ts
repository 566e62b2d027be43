// v1alpha1's spec.installNamespace is an annotation in v1beta1. Both functions change the object they are given.
import { isDnsLabel } from "../dns-name.js";
import type { JsonObject } from "../json.js";
import { DEFAULT_ADDON_NAMESPACE, INSTALL_NAMESPACE_ANNOTATION } from "../names/addon.js";

/** The default needs no annotation, so an addon does not gain one just by being written as v1alpha1. */
export function moveNamespaceToAnnotation(spec: JsonObject, annotations: Record<string, string>): void {
  const namespace = spec.installNamespace;
  delete spec.installNamespace;
  if (typeof namespace === "string" && namespace !== DEFAULT_ADDON_NAMESPACE) {
    annotations[INSTALL_NAMESPACE_ANNOTATION] = namespace;
  }
}

/** An annotation that the field would refuse, or could not tell from no annotation, stays an annotation. */
export function moveNamespaceToSpec(spec: JsonObject, annotations: Record<string, string>): void {
  const namespace = annotations[INSTALL_NAMESPACE_ANNOTATION] ?? "";
  const moves = isDnsLabel(namespace) && namespace !== DEFAULT_ADDON_NAMESPACE;
  spec.installNamespace = moves ? namespace : DEFAULT_ADDON_NAMESPACE;
  if (moves) delete annotations[INSTALL_NAMESPACE_ANNOTATION];
}
