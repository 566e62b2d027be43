// Whom an addon's credentials are for. It follows from code and names alone, never from the status that a cluster can write.
import {
  addonAccountUser,
  addonFleetGroup,
  addonGroup,
  addonUser,
  KUBE_CLIENT_SIGNER,
  type KubeClientDriver,
  type Registration,
} from "@spokewise/api";
import type { Installation } from "../works/names.js";
import type { AddonRegistration, CustomSignerRegistration } from "./declaration.js";

/** A certificate that a cluster is entitled to. */
export interface Credential {
  signerName: string;
  user: string;
  groups: string[];
  organizationUnits: string[];
  /** Undefined for the kube client. */
  signer?: CustomSignerRegistration;
}

const distinct = (values: readonly string[]): string[] => [...new Set(values)];

export function credentialsOf(declared: AddonRegistration, { cluster, addon }: Installation): Credential[] {
  const { kubeClient, customSigners = [], agentName } = declared;
  const [user, own, shared] = [
    addonUser(cluster, addon, agentName),
    addonGroup(cluster, addon),
    addonFleetGroup(addon),
  ];
  const custom = customSigners.map((signer) => ({
    signerName: signer.signerName,
    user: signer.subject?.user ?? user,
    groups: distinct(signer.subject?.groups ?? [own, shared]),
    organizationUnits: distinct(signer.subject?.organizationUnits ?? []),
    signer,
  }));
  if (!kubeClient) return custom;
  const groups = distinct([own, ...(kubeClient.subject?.groups ?? [shared])]);
  return [
    { signerName: KUBE_CLIENT_SIGNER, user: kubeClient.subject?.user ?? user, groups, organizationUnits: [] },
    ...custom,
  ];
}

// Go drops an empty list when it writes the status, and we would put it back for ever.
const unlessEmpty = (values: string[]): string[] | undefined => (values.length > 0 ? values : undefined);

/** The entries of `status.registrations`. The driver is the one thing in them that the cluster decides. */
export function publishedRegistrations(
  credentials: readonly Credential[],
  { cluster, addon }: Installation,
  driver: KubeClientDriver | undefined,
): Registration[] {
  return credentials.map(({ signerName, signer, user, groups, organizationUnits }) => {
    if (signer) {
      const subject = { user, groups: unlessEmpty(groups), organizationUnits: unlessEmpty(organizationUnits) };
      return { type: "customSigner", customSigner: { signerName, subject } };
    }
    const subject = driver === "token" ? { user: addonAccountUser(cluster, addon) } : { user, groups };
    return { type: "kubeClient", kubeClient: { subject, driver } };
  });
}
