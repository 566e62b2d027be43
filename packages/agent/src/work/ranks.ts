import type { ResourceIdentifier } from "@spokewise/api";

const resources = (group: string, ...names: string[]): string[] => names.map((name) => `${group}/${name}`);
const RBAC = "rbac.authorization.k8s.io";

/** Each rank needs only earlier ones. Everything else, custom resources above all, comes after these. */
const RANKS = [
  [
    ...resources("", "namespaces", "persistentvolumes"),
    "apiextensions.k8s.io/customresourcedefinitions",
    "scheduling.k8s.io/priorityclasses",
    "storage.k8s.io/storageclasses",
    "node.k8s.io/runtimeclasses",
    "policy/podsecuritypolicies",
  ],
  resources(RBAC, "clusterroles", "roles"),
  // Whether a binding escalates can only be judged once its role exists.
  resources(RBAC, "clusterrolebindings", "rolebindings"),
  [
    ...resources("", "serviceaccounts", "resourcequotas", "limitranges"),
    "networking.k8s.io/networkpolicies",
    "policy/poddisruptionbudgets",
  ],
  resources("", "secrets", "configmaps", "persistentvolumeclaims"),
  resources("", "services"),
  [
    ...resources("", "pods", "replicationcontrollers"),
    ...resources("apps", "replicasets", "deployments", "daemonsets", "statefulsets"),
    ...resources("batch", "jobs", "cronjobs"),
    "autoscaling/horizontalpodautoscalers",
  ],
  [
    "apiregistration.k8s.io/apiservices",
    ...resources(
      "admissionregistration.k8s.io",
      "mutatingwebhookconfigurations",
      "validatingwebhookconfigurations",
      "validatingadmissionpolicies",
      "validatingadmissionpolicybindings",
    ),
  ],
];

const RANK_OF = new Map(RANKS.flatMap((names, rank) => names.map((name) => [name, rank])));

/** Groups items in the order in which their objects are applied. One of unknown kind comes last. */
export function inRanks<T>(items: readonly T[], identify: (item: T) => ResourceIdentifier | undefined): T[][] {
  const ranks = Array.from({ length: RANKS.length + 1 }, (): T[] => []);
  for (const item of items) {
    const { group = "", resource = "" } = identify(item) ?? {};
    ranks[RANK_OF.get(`${group}/${resource}`) ?? RANKS.length]?.push(item);
  }
  return ranks.filter((rank) => rank.length > 0);
}
