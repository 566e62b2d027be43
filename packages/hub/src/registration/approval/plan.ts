import {
  ACCEPTED_REQUEST_ANNOTATION,
  AUTO_ACCEPTED_ANNOTATION,
  CLUSTER_ACCEPTED,
  CLUSTER_JOINED,
  isDeleting,
  type CertificateSigningRequest,
  type KubeObject,
  type ManagedCluster,
} from "@spokewise/api";
import { findCondition, isConditionTrue } from "@spokewise/kube";
import { labelledCluster } from "../caches.js";
import { isApproved } from "./join-request.js";

export interface Application {
  request: CertificateSigningRequest;
  renewal: boolean;
  cluster: ManagedCluster;
  /** All requests that are labelled for the cluster. */
  siblings: readonly CertificateSigningRequest[];
  /** The namespace of the cluster's name, if there is one. */
  namespace?: KubeObject;
  /** Users and groups whose first requests need no administrator. */
  autoAccept: readonly string[];
}

/** `accept` first records on the cluster that its name now belongs to this request. */
export type Decision = "approve" | "accept" | "leave";

export function decide({ request, renewal, cluster, siblings, namespace, autoAccept }: Application): Decision {
  const accepted = cluster.spec?.hubAcceptsClient === true;
  if (renewal) return accepted && isConditionTrue(cluster, CLUSTER_ACCEPTED) ? "approve" : "leave";

  const { username = "", groups = [] } = request.spec;
  if (![username, ...groups].some((name) => autoAccept.includes(name))) return "leave";
  if (isDeleting(cluster) || findCondition(cluster, CLUSTER_JOINED)) return "leave";

  const { name, annotations = {} } = cluster.metadata;
  const holder = annotations[ACCEPTED_REQUEST_ANNOTATION];
  if (holder) return accepted && holder === request.metadata.uid ? "approve" : "leave";
  if (siblings.some(isApproved)) return "leave";
  if (accepted) return "accept";

  const turnedAway = findCondition(cluster, CLUSTER_ACCEPTED) !== undefined || AUTO_ACCEPTED_ANNOTATION in annotations;
  // Only an administrator can tell that an existing namespace is meant for this cluster.
  const foreignNamespace = namespace !== undefined && labelledCluster(namespace) !== name;
  return turnedAway || foreignNamespace ? "leave" : "accept";
}
