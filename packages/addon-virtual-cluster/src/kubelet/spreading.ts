// A tenant's rules for keeping its pods together or apart, for the spoke's scheduler. They see only the tenant's pods.
import type { PodSpec } from "../kinds.js";
import { hostLabelKey, hostLabels, NAMESPACE_LABEL } from "./host-names.js";

type Rules = NonNullable<NonNullable<PodSpec["affinity"]>["podAffinity"]>;
type Term = NonNullable<Rules["requiredDuringSchedulingIgnoredDuringExecution"]>[number];
type Selector = Term["labelSelector"];

/** With no `namespaces`, it selects in all of the tenant's. */
function hostSelector(selector: Selector, namespaces?: string[]): Selector {
  if (!selector) return undefined;
  const { [NAMESPACE_LABEL]: unused, ...matchLabels } = hostLabels("", selector.matchLabels);
  const expressions = (selector.matchExpressions ?? []).map((each) => ({ ...each, key: hostLabelKey(each.key) }));
  const scope = { key: NAMESPACE_LABEL, operator: namespaces ? "In" : "Exists", values: namespaces };
  return { matchLabels, matchExpressions: [...expressions, scope] };
}

/** The tenant's API server has already put the values of `matchLabelKeys` into the selectors, so those are left out. */
export function spreadingOf(namespace: string, spec: PodSpec): Pick<PodSpec, "affinity" | "topologySpreadConstraints"> {
  const term = ({ labelSelector, namespaces, namespaceSelector, topologyKey }: Term): Term => {
    const named = namespaces?.length ? namespaces : [namespace];
    return { topologyKey, labelSelector: hostSelector(labelSelector, namespaceSelector ? undefined : named) };
  };
  const rules = (given?: Rules): Rules | undefined =>
    given && {
      requiredDuringSchedulingIgnoredDuringExecution: given.requiredDuringSchedulingIgnoredDuringExecution?.map(term),
      preferredDuringSchedulingIgnoredDuringExecution: given.preferredDuringSchedulingIgnoredDuringExecution?.map(
        ({ weight, podAffinityTerm }) => ({ weight, podAffinityTerm: term(podAffinityTerm) }),
      ),
    };
  const { affinity, topologySpreadConstraints } = spec;
  return {
    affinity: affinity && {
      podAffinity: rules(affinity.podAffinity),
      podAntiAffinity: rules(affinity.podAntiAffinity),
    },
    topologySpreadConstraints: topologySpreadConstraints?.map(({ matchLabelKeys, labelSelector, ...constraint }) => ({
      ...constraint,
      labelSelector: hostSelector(labelSelector, [namespace]),
    })),
  };
}
