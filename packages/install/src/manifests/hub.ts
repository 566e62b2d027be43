import { defineKind, Namespace, ServiceAccount, type KubeObject } from "@spokewise/api";
import { hubCrds } from "@spokewise/api/crds";
import { HUB_POLICIES } from "@spokewise/hub/install/policies/index";
import { BOOTSTRAP_ROLE, HUB_ROLES } from "@spokewise/hub/install/roles";
import { HUB_NAMESPACE_RULES, HUB_RULES } from "@spokewise/hub/rules";
import { HUB, JOINER } from "./names.js";
import { installed } from "./object.js";
import { bindEverywhere, serviceAccount } from "./rbac.js";
import { deployment, podLabels, type ImageOptions } from "./workload.js";

const PodDisruptionBudget = defineKind<KubeObject & { spec: object }>({
  apiVersion: "policy/v1",
  kind: "PodDisruptionBudget",
  plural: "poddisruptionbudgets",
  namespaced: true,
});

const selector = { matchLabels: podLabels(HUB) };

/** Everything on a hub, in the order in which to apply it. The policies precede the roles that they limit. */
export const hubManifests = (image: ImageOptions): KubeObject[] => [
  ...hubCrds(),
  installed(Namespace, { name: HUB.namespace }, {}),
  ...HUB_POLICIES,
  ...HUB_ROLES,
  installed(ServiceAccount, JOINER, { automountServiceAccountToken: false }),
  bindEverywhere(JOINER, BOOTSTRAP_ROLE, JOINER.name),
  ...serviceAccount(HUB, { everywhere: HUB_RULES, atHome: HUB_NAMESPACE_RULES }),
  deployment({
    ...image,
    ref: HUB,
    args: ["hub"],
    memory: "256Mi",
    replicas: 2,
    strategy: { type: "RollingUpdate", rollingUpdate: { maxUnavailable: 0, maxSurge: 1 } },
    // A preference, so that a hub of one node runs both replicas too.
    spread: ["kubernetes.io/hostname", "topology.kubernetes.io/zone"].map((topologyKey) => ({
      topologyKey,
      maxSkew: 1,
      whenUnsatisfiable: "ScheduleAnyway",
      labelSelector: selector,
    })),
  }),
  installed(PodDisruptionBudget, HUB, {
    spec: { maxUnavailable: 1, selector, unhealthyPodEvictionPolicy: "AlwaysAllow" },
  }),
];
