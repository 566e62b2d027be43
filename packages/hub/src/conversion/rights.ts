import { allow, CustomResourceDefinition, type PolicyRule } from "@spokewise/api";
import { CONVERSION_SECRET, CONVERTED_CRDS } from "./names.js";

/** The cluster-wide rights of the conversion webhook. */
export const CONVERSION_RULES: readonly PolicyRule[] = [
  allow(CustomResourceDefinition.group, [CustomResourceDefinition.plural], ["list", "watch", "patch"], CONVERTED_CRDS),
];

/** Its rights in the hub's namespace. RBAC cannot limit `create` to a name. */
export const CONVERSION_NAMESPACE_RULES: readonly PolicyRule[] = [
  allow("", ["secrets"], ["list", "watch", "patch"], [CONVERSION_SECRET.name]),
  allow("", ["secrets"], ["create"]),
];
