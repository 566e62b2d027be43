// The kinds built into Kubernetes that Spokewise reads or writes itself.
import type * as k8s from "@kubernetes/client-node";
import { defineKind, type Kind } from "./kind.js";
import type { KubeObject } from "./object.js";

/** A client-node model as it travels: timestamps are strings, and reserved words have no leading underscore. */
export type Wire<T> = T extends Date
  ? string
  : T extends (infer Item)[]
    ? Wire<Item>[]
    : T extends object
      ? { [Key in keyof T as Key extends `_${infer Name}` ? Name : Key]: Wire<T[Key]> }
      : T;

type Core<Model> = KubeObject & Wire<Omit<Model, keyof KubeObject>>;

const scoped =
  (namespaced: boolean) =>
  <T extends KubeObject>(apiVersion: string, kind: string, plural: string): Kind<T> =>
    defineKind({ apiVersion, kind, plural, namespaced });
const namespaced = scoped(true);
const clusterScoped = scoped(false);

const RBAC = "rbac.authorization.k8s.io/v1";
const ADMISSION = "admissionregistration.k8s.io/v1";

export type Namespace = Core<k8s.V1Namespace>;
export const Namespace: Kind<Namespace> = clusterScoped("v1", "Namespace", "namespaces");

export type Node = Core<k8s.V1Node>;
export const Node: Kind<Node> = clusterScoped("v1", "Node", "nodes");

export type Pod = Core<k8s.V1Pod>;
export const Pod: Kind<Pod> = namespaced("v1", "Pod", "pods");

export type ConfigMap = Core<k8s.V1ConfigMap>;
export const ConfigMap: Kind<ConfigMap> = namespaced("v1", "ConfigMap", "configmaps");

export type Secret = Core<k8s.V1Secret>;
export const Secret: Kind<Secret> = namespaced("v1", "Secret", "secrets");

export type Service = Core<k8s.V1Service>;
export const Service: Kind<Service> = namespaced("v1", "Service", "services");

export type Ingress = Core<k8s.V1Ingress>;
export const Ingress: Kind<Ingress> = namespaced("networking.k8s.io/v1", "Ingress", "ingresses");

export type ServiceAccount = Core<k8s.V1ServiceAccount>;
export const ServiceAccount: Kind<ServiceAccount> = namespaced("v1", "ServiceAccount", "serviceaccounts");

export type Deployment = Core<k8s.V1Deployment>;
export const Deployment: Kind<Deployment> = namespaced("apps/v1", "Deployment", "deployments");

export type DaemonSet = Core<k8s.V1DaemonSet>;
export const DaemonSet: Kind<DaemonSet> = namespaced("apps/v1", "DaemonSet", "daemonsets");

export type StatefulSet = Core<k8s.V1StatefulSet>;
export const StatefulSet: Kind<StatefulSet> = namespaced("apps/v1", "StatefulSet", "statefulsets");

export type Job = Core<k8s.V1Job>;
export const Job: Kind<Job> = namespaced("batch/v1", "Job", "jobs");

export type Lease = Core<k8s.V1Lease>;
export const Lease: Kind<Lease> = namespaced("coordination.k8s.io/v1", "Lease", "leases");

export type Role = Core<k8s.V1Role>;
export const Role: Kind<Role> = namespaced(RBAC, "Role", "roles");

export type RoleBinding = Core<k8s.V1RoleBinding>;
export const RoleBinding: Kind<RoleBinding> = namespaced(RBAC, "RoleBinding", "rolebindings");

export type ClusterRole = Core<k8s.V1ClusterRole>;
export const ClusterRole: Kind<ClusterRole> = clusterScoped(RBAC, "ClusterRole", "clusterroles");

export type ClusterRoleBinding = Core<k8s.V1ClusterRoleBinding>;
export const ClusterRoleBinding: Kind<ClusterRoleBinding> = clusterScoped(
  RBAC,
  "ClusterRoleBinding",
  "clusterrolebindings",
);

export type CertificateSigningRequest = Core<k8s.V1CertificateSigningRequest>;
export const CertificateSigningRequest: Kind<CertificateSigningRequest> = clusterScoped(
  "certificates.k8s.io/v1",
  "CertificateSigningRequest",
  "certificatesigningrequests",
);

export type SubjectAccessReview = Core<k8s.V1SubjectAccessReview>;
export const SubjectAccessReview: Kind<SubjectAccessReview> = clusterScoped(
  "authorization.k8s.io/v1",
  "SubjectAccessReview",
  "subjectaccessreviews",
);

export type CustomResourceDefinition = Core<k8s.V1CustomResourceDefinition>;
export const CustomResourceDefinition: Kind<CustomResourceDefinition> = clusterScoped(
  "apiextensions.k8s.io/v1",
  "CustomResourceDefinition",
  "customresourcedefinitions",
);

export type ValidatingAdmissionPolicy = Core<k8s.V1ValidatingAdmissionPolicy>;
export const ValidatingAdmissionPolicy: Kind<ValidatingAdmissionPolicy> = clusterScoped(
  ADMISSION,
  "ValidatingAdmissionPolicy",
  "validatingadmissionpolicies",
);

export type ValidatingAdmissionPolicyBinding = Core<k8s.V1ValidatingAdmissionPolicyBinding>;
export const ValidatingAdmissionPolicyBinding: Kind<ValidatingAdmissionPolicyBinding> = clusterScoped(
  ADMISSION,
  "ValidatingAdmissionPolicyBinding",
  "validatingadmissionpolicybindings",
);
