import { ADDON_AVAILABLE, ADDON_TOKEN_REFRESHED, CERTIFICATE_ROTATED, ManagedClusterAddOn } from "@spokewise/api";
import {
  callerIsCluster,
  fieldsUnchanged,
  forbidUnless,
  otherConditionsUnchanged,
  policy,
  type PolicyObject,
} from "./policy.js";

const CREDENTIAL_CONDITIONS = [CERTIFICATE_ROTATED, ADDON_TOKEN_REFRESHED];
const MANAGERS_FIELDS = [
  "namespace",
  "addOnMeta",
  "healthCheck",
  "supportedConfigs",
  "relatedObjects",
  "configReferences",
];

const subjectOf = (settings: string): string =>
  `[dyn(r.?${settings}.?subject.?user.orValue('')), dyn(r.?${settings}.?subject.?groups.orValue([])),
    dyn(r.?${settings}.?subject.?organizationUnits.orValue([]))]`;
/** All that a registration says, apart from its kubeClient driver and subject. */
const signersOf = (object: string): string =>
  `${object}.?status.?registrations.orValue([]).map(r,
    [dyn(r.type), dyn(r.?customSigner.?signerName.orValue('')), dyn(${subjectOf("customSigner")})])`;
const clientSubjectsOf = (object: string): string =>
  `${object}.?status.?registrations.orValue([]).map(r, ${subjectOf("kubeClient")})`;

// Managers approve the certificates that an addon's status describes, so a cluster must not describe its own.
export const ADDON_POLICIES: readonly PolicyObject[] = policy({
  name: "own-addon-status",
  kind: ManagedClusterAddOn,
  subresource: "status",
  operations: ["UPDATE"],
  when: callerIsCluster("request.namespace"),
  variables: {
    own: `oldObject.?status.?healthCheck.?mode.orValue('') == 'Customized'
      ? ${JSON.stringify(CREDENTIAL_CONDITIONS)} : ${JSON.stringify([...CREDENTIAL_CONDITIONS, ADDON_AVAILABLE])}`,
    tokenSubject:
      "[dyn('system:serviceaccount:' + request.namespace + ':' + request.name + '-agent'), dyn([]), dyn([])]",
  },
  checks: [
    forbidUnless(
      otherConditionsUnchanged("variables.own"),
      `On an addon, a cluster may write only ${CREDENTIAL_CONDITIONS.join(", ")} and, if a Lease decides it, ${ADDON_AVAILABLE}.`,
    ),
    forbidUnless(
      fieldsUnchanged(...MANAGERS_FIELDS.map((field) => `status.${field}`)),
      "This part of an addon's status belongs to the hub.",
    ),
    forbidUnless(
      `${signersOf("object")} == ${signersOf("oldObject")} &&
        ${clientSubjectsOf("object")}.all(s, s == variables.tokenSubject || s in ${clientSubjectsOf("oldObject")})`,
      "In an addon's registrations, a cluster may set only the driver, and the subject of the addon's own token.",
    ),
  ],
});
