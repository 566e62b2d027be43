import {
  ADDON_GROUP,
  allow,
  CertificateSigningRequest,
  CLUSTER_GROUP,
  READ_VERBS,
  Role,
  WATCH_VERBS,
  WORK_GROUP,
  type PolicyRule,
} from "@spokewise/api";

const CERTIFICATES = CertificateSigningRequest.group;

/** The cluster-wide rights with which the hub runs addons that are made of templates. */
export const TEMPLATE_RULES: readonly PolicyRule[] = [
  allow(CLUSTER_GROUP, ["managedclusters"], WATCH_VERBS),
  allow(ADDON_GROUP, ["addontemplates", "addondeploymentconfigs"], WATCH_VERBS),
  allow(ADDON_GROUP, ["clustermanagementaddons", "managedclusteraddons"], [...READ_VERBS, "patch"]),
  allow(ADDON_GROUP, ["clustermanagementaddons/status", "managedclusteraddons/status"], ["patch", "update"]),
  // Some clusters ask this of whoever sets blockOwnerDeletion.
  allow(ADDON_GROUP, ["managedclusteraddons/finalizers"], ["update"]),
  allow(WORK_GROUP, ["manifestworks"], [...READ_VERBS, "create", "patch", "delete"]),

  // A template can name any signer and any role, but define no role of its own. An authority outside the hub's
  // namespace is for the administrator to grant.
  allow(CERTIFICATES, ["certificatesigningrequests"], [...READ_VERBS, "delete"]),
  allow(CERTIFICATES, ["certificatesigningrequests/approval", "certificatesigningrequests/status"], ["update"]),
  allow(CERTIFICATES, ["signers"], ["approve", "sign"]),
  allow(Role.group, ["roles", "clusterroles", "clusterrolebindings"], WATCH_VERBS),
  allow(Role.group, ["rolebindings"], [...READ_VERBS, "create", "update", "delete"]),
  allow(Role.group, ["roles", "clusterroles"], ["bind"]),
];
