import { allow, READ_VERBS, type PolicyRule } from "@spokewise/api";

/** The cluster-wide rights that keeping addons' credentials needs, on the spoke and on a hosting cluster. */
export const ADDON_CREDENTIAL_RULES: readonly PolicyRule[] = [
  allow("", ["secrets"], [...READ_VERBS, "create", "patch", "delete"]),
  allow("", ["namespaces"], ["list", "watch"]),
];
