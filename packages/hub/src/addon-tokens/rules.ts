import { ADDON_GROUP, allow, READ_VERBS, Role, type PolicyRule } from "@spokewise/api";

/** The cluster-wide rights of the controller that prepares addons' tokens. */
export const ADDON_TOKEN_RULES: readonly PolicyRule[] = [
  allow(ADDON_GROUP, ["managedclusteraddons"], ["list", "watch"]),
  allow(ADDON_GROUP, ["managedclusteraddons/status"], ["patch"]),
  allow("", ["serviceaccounts"], [...READ_VERBS, "create", "patch", "delete"]),
  allow(Role.group, ["roles", "rolebindings"], [...READ_VERBS, "create", "update", "delete"]),
  // The hub never asks for a token, but Kubernetes lets it grant only what it holds.
  allow("", ["serviceaccounts/token"], ["create", "subscribe"]),
];
