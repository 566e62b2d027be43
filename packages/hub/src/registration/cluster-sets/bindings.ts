import { merge } from "rxjs";
import { CLUSTER_SET_BOUND, keyOf, ManagedClusterSetBinding, parseKey } from "@spokewise/api";
import { ignoreNotFound, keysOf, type ConditionUpdate, type Controller, type Runtime } from "@spokewise/kube";
import type { Caches } from "../caches.js";

function boundCondition(set: string, exists: boolean): ConditionUpdate {
  const type = CLUSTER_SET_BOUND;
  if (exists) return { type, status: "True", reason: "ClusterSetBound", message: `Cluster set "${set}" is bound.` };
  const message = `There is no ManagedClusterSet "${set}". Create it, or bind another.`;
  return { type, status: "False", reason: "ClusterSetNotFound", message };
}

/** Says of each binding whether its set exists. */
export function setBindingController({ client }: Runtime, { sets, setBindings }: Caches): Controller {
  const bySet = setBindings.index("spec.clusterSet", ({ spec }) => [spec?.clusterSet ?? ""]);
  return {
    name: "cluster-set-bindings",
    keys$: merge(
      keysOf(setBindings),
      keysOf(sets, (set) => bySet.get(set.metadata.name).map(({ metadata }) => keyOf(metadata))),
    ),
    async reconcile(key, { signal }) {
      const binding = setBindings.get(parseKey(key));
      if (!binding) return;
      const name = binding.spec?.clusterSet ?? "";
      const condition = boundCondition(name, sets.get({ name }) !== undefined);
      await client.setConditions(ManagedClusterSetBinding, binding, [condition], { signal }).catch(ignoreNotFound);
    },
  };
}
