// Which credentials an addon's status asks of this cluster.
import {
  ADDON_TOKEN_INFRASTRUCTURE_READY,
  addonAccountUser,
  addonDnsName,
  addonGroup,
  addonUser,
  hubKubeconfigSecretName,
  KUBE_CLIENT_SIGNER,
  signerSecretName,
  type KubeClientDriver,
  type ManagedClusterAddOn,
  type ObjectRef,
  type Registration,
  type RegistrationSubject,
} from "@spokewise/api";
import { findCondition } from "@spokewise/kube";
import type { Identity } from "@spokewise/kube/certificates";
import { installNamespaceOf, isHosted } from "../heartbeat/addon-lease-plan.js";

interface Placed {
  addon: string;
  /** Whether the Secret belongs on the cluster that hosts the addon's agent. */
  hosted: boolean;
  secret: Required<ObjectRef>;
}

export interface CertificateNeed extends Placed {
  type: "certificate";
  signerName: string;
  identity: Identity;
}

export interface TokenNeed extends Placed {
  type: "token";
  /** Undefined until the hub has made the ServiceAccount. */
  accountUid?: string;
}

export type Need = CertificateNeed | TokenNeed;

/** The addon's registrations with the cluster's part filled in, which goes into the first kube client. */
export function withDriver(
  { metadata, status }: ManagedClusterAddOn,
  driver: KubeClientDriver,
): Registration[] | undefined {
  const first = status?.registrations?.find(({ type }) => type === "kubeClient");
  const account = { user: addonAccountUser(metadata.namespace ?? "", metadata.name) };
  const subject = driver === "token" ? account : first?.kubeClient?.subject;
  return status?.registrations?.map((each) => (each === first ? { ...each, kubeClient: { subject, driver } } : each));
}

function accountUidOf(addon: ManagedClusterAddOn): string | undefined {
  const ready = findCondition(addon, ADDON_TOKEN_INFRASTRUCTURE_READY);
  return ready?.status === "True" ? /UID: ([^)]+)\)/.exec(ready.message)?.[1] : undefined;
}

/** Sorted, so that a list in another order is no reason for a new certificate. */
const asSet = (values: readonly string[] = []): string[] => [...new Set(values)].sort();

/** One for each Secret. */
export function needsOf(object: ManagedClusterAddOn, driver: KubeClientDriver): Need[] {
  const { name: addon, namespace: cluster = "" } = object.metadata;
  const placed = (name: string): Placed => ({
    addon,
    hosted: isHosted(object),
    secret: { namespace: installNamespaceOf(object), name },
  });
  const certificate = (secret: string, signerName: string, subject: RegistrationSubject = {}): Need => ({
    ...placed(secret),
    type: "certificate",
    signerName,
    identity: {
      commonName: subject.user || addonUser(cluster, addon),
      organizations: asSet(subject.groups),
      organizationalUnits: asSet(subject.organizationUnits),
      dnsNames: [addonDnsName(addon)],
    },
  });

  function needOf({ type, kubeClient, customSigner }: Registration): Need | undefined {
    if (type === "customSigner") {
      const { signerName, subject } = customSigner ?? {};
      return signerName ? certificate(signerSecretName(addon, signerName), signerName, subject) : undefined;
    }
    const secret = hubKubeconfigSecretName(addon);
    if (driver === "token") return { ...placed(secret), type: "token", accountUid: accountUidOf(object) };
    const { user, groups } = kubeClient?.subject ?? {};
    return certificate(secret, KUBE_CLIENT_SIGNER, {
      user,
      groups: groups?.length ? groups : [addonGroup(cluster, addon)],
    });
  }

  const needs = (object.status?.registrations ?? []).flatMap((registration) => needOf(registration) ?? []);
  return needs.filter(({ secret }, index) => needs.findIndex((each) => each.secret.name === secret.name) === index);
}

/** Whether there is nothing to ask for yet, because the hub or the manager has still to follow a change of driver. */
export const isPremature = (need: Need, cluster: string): boolean =>
  need.type === "token" ? !need.accountUid : need.identity.commonName === addonAccountUser(cluster, need.addon);
