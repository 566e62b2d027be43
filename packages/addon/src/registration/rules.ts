import {
  allow,
  CertificateSigningRequest,
  KUBE_CLIENT_SIGNER,
  READ_VERBS,
  Role,
  type PolicyRule,
} from "@spokewise/api";
import type { AgentAddon } from "../agent-addon.js";
import type { AddonRegistration, HubPermission } from "./declaration.js";
import { GRANT_KINDS, sourceOf, storedRule } from "./grants.js";
import { authorityRef } from "./signing.js";

/** A right of the manager: in one namespace, or everywhere. */
export interface ScopedRule {
  namespace?: string;
  rule: PolicyRule;
}

const CERTIFICATES = CertificateSigningRequest.group;
const WRITE = ["get", "create", "update", "delete"];
const GRANT_RESOURCES = GRANT_KINDS.map(({ plural }) => plural);

const WATCHING = [
  allow(CERTIFICATES, ["certificatesigningrequests"], [...READ_VERBS, "delete"]),
  allow(Role.group, GRANT_RESOURCES, ["list", "watch"]),
];

const answering = (verb: "approve" | "sign", signers?: readonly string[]): PolicyRule[] =>
  signers?.length === 0
    ? []
    : [
        allow(CERTIFICATES, [`certificatesigningrequests/${verb === "approve" ? "approval" : "status"}`], ["update"]),
        allow(CERTIFICATES, ["signers"], [verb], signers),
      ];

/** Enough for whatever a `registration` function may return. */
const ANY_REGISTRATION_RULES: readonly PolicyRule[] = [
  ...WATCHING,
  ...answering("approve"),
  ...answering("sign"),
  allow("", ["secrets"], ["get"]),
  allow(Role.group, GRANT_RESOURCES, WRITE),
  allow(Role.group, ["roles", "clusterroles"], ["bind", "escalate"]),
];

// Kubernetes lets the manager grant the rules that it holds itself, and bind the roles for which it has `bind`.
export function granting(permission: HubPermission): PolicyRule[] {
  const { rules = [], role, clusterRole } = sourceOf(permission);
  const [roles, bindings] = permission.clusterWide
    ? ["clusterroles", "clusterrolebindings"]
    : ["roles", "rolebindings"];
  return [
    allow(Role.group, [bindings], WRITE),
    ...(rules.length > 0 ? [allow(Role.group, [roles], WRITE), ...rules.map(storedRule)] : []),
    ...(role ? [allow(Role.group, ["roles"], ["bind"], [role])] : []),
    ...(clusterRole ? [allow(Role.group, ["clusterroles"], ["bind"], [clusterRole])] : []),
  ];
}

function rulesFor({ kubeClient, customSigners = [], approve }: AddonRegistration): ScopedRule[] {
  const signers = [...(kubeClient ? [KUBE_CLIENT_SIGNER] : []), ...customSigners.map(({ signerName }) => signerName)];
  const signed = customSigners.flatMap(({ signerName, sign, signingCA }) => (sign || signingCA ? signerName : []));
  const authorities = customSigners.flatMap(({ signingCA }) => (signingCA ? authorityRef(signingCA) : []));
  const everywhere = [
    ...WATCHING,
    ...answering("approve", approve === "manual" ? [] : signers),
    ...answering("sign", signed),
  ];
  return [
    ...everywhere.map((rule) => ({ rule })),
    ...authorities.map(({ namespace, name }) => ({ namespace, rule: allow("", ["secrets"], ["get"], [name]) })),
    ...(kubeClient?.permissions ?? []).flatMap((permission) =>
      granting(permission).map((rule) => ({ namespace: permission.namespace, rule })),
    ),
  ];
}

/** The rights on the hub that a manager needs for an addon's registration, beyond those that every manager needs. */
export function registrationRules({ registration }: Pick<AgentAddon, "registration">): ScopedRule[] {
  if (!registration) return [];
  if (typeof registration === "function") return ANY_REGISTRATION_RULES.map((rule) => ({ rule }));
  return [...new Map(rulesFor(registration).map((scoped) => [JSON.stringify(scoped), scoped])).values()];
}
