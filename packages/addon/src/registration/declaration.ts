import type { CertificateSigningRequest, ManagedCluster, ManagedClusterAddOn, ObjectRef } from "@spokewise/api";

/** As in a Role. */
export interface PermissionRule {
  apiGroups?: readonly string[];
  resources?: readonly string[];
  resourceNames?: readonly string[];
  nonResourceURLs?: readonly string[];
  verbs: readonly string[];
}

/** What the agent of one cluster may do on the hub: `rules` of its own, or those of an existing role. */
export type HubPermission = ({ rules: readonly PermissionRule[] } | { role: string } | { clusterRole: string }) & {
  /** Where it holds. By default, in the cluster's own namespace. */
  namespace?: string;
  /** Makes it hold in every namespace, and for objects that have none. */
  clusterWide?: boolean;
};

/** Credentials with which an addon's agent calls the hub's API server, and what they allow. */
export interface KubeClientRegistration {
  permissions?: readonly HubPermission[];
  /**
   * Replaces the certificate's user, or the group that it shares with the addon's agents on other clusters. The
   * cluster's own group always stays, since `permissions` are bound to it.
   */
  subject?: { user?: string; groups?: readonly string[] };
}

/** A request that has passed the built-in checks. */
export interface SigningRequest {
  csr: CertificateSigningRequest;
  /** The request itself, as PEM. */
  pem: string;
  cluster: ManagedCluster;
  addon: ManagedClusterAddOn;
  signal: AbortSignal;
}

/** With neither `signingCA` nor `sign`, requests are approved and left for another program to sign. */
export interface CustomSignerRegistration {
  /** Such as `example.com/metrics`. */
  signerName: string;
  /** What is left out is as in a kube client's certificate. */
  subject?: { user?: string; groups?: readonly string[]; organizationUnits?: readonly string[] };
  /** A Secret on the hub with `tls.crt` and `tls.key`, by default in `open-cluster-management-hub`. */
  signingCA?: ObjectRef;
  /** With `signingCA`: a day by default. A cluster can ask for less. */
  lifetimeSeconds?: number;
  /** With `signingCA`: `["client"]` by default. */
  usages?: readonly ("client" | "server")[];
  /** Signs in place of `signingCA`, and returns the certificate as PEM. */
  sign?: (request: SigningRequest) => string | Promise<string>;
}

/** The credentials that each cluster obtains for the addon's agent, and keeps in Secrets in the install namespace. */
export interface AddonRegistration {
  /** A kubeconfig for the hub, in the Secret `<addon>-hub-kubeconfig`. */
  kubeClient?: KubeClientRegistration;
  /** Certificates, each in a Secret `<addon>-<signer name, with - for />-client-cert`. */
  customSigners?: readonly CustomSignerRegistration[];
  /** Ends the default user name. By default, the addon's name. */
  agentName?: string;
  /**
   * A request is approved if the cluster itself asks for exactly what is declared here. A function must agree as well,
   * with `true`; text is its reason to refuse. `manual` leaves approval to an administrator.
   */
  approve?: "manual" | ((request: SigningRequest) => boolean | string | Promise<boolean | string>);
}
