import { parseApiVersion, type Manifest } from "@spokewise/api";

const NAMESPACED: Record<string, string> = {
  "": "ConfigMap Endpoints LimitRange PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount",
  apps: "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet",
  autoscaling: "HorizontalPodAutoscaler",
  batch: "CronJob Job",
  "coordination.k8s.io": "Lease",
  "discovery.k8s.io": "EndpointSlice",
  "networking.k8s.io": "Ingress NetworkPolicy",
  policy: "PodDisruptionBudget",
  "rbac.authorization.k8s.io": "Role RoleBinding",
  "resource.k8s.io": "ResourceClaim ResourceClaimTemplate",
  "storage.k8s.io": "CSIStorageCapacity",
};

const BUILT_IN = Object.entries(NAMESPACED).flatMap(([group, kinds]) =>
  kinds.split(" ").map((kind) => `${group}/${kind}`),
);

function namespacedKindOf({ kind, spec }: Manifest): string[] {
  const { scope, group, names } = (spec ?? {}) as { scope?: string; group?: string; names?: { kind?: string } };
  return kind === "CustomResourceDefinition" && scope === "Namespaced" ? [`${group}/${names?.kind}`] : [];
}

/**
 * Gives a namespace to objects that need one and name none, as `helm install` and `kubectl apply` do. The hub cannot
 * ask a cluster for a kind's scope, so this knows Kubernetes' own kinds and those whose CRD is among the objects.
 */
export function withDefaultNamespace(manifests: Manifest[], namespace: string): Manifest[] {
  const namespaced = new Set([...BUILT_IN, ...manifests.flatMap(namespacedKindOf)]);
  return manifests.map((manifest) => {
    const { apiVersion, kind, metadata } = manifest;
    const needsOne = !metadata.namespace && namespaced.has(`${parseApiVersion(apiVersion).group}/${kind}`);
    return needsOne ? { ...manifest, metadata: { ...metadata, namespace } } : manifest;
  });
}
