import { filter, merge, mergeMap, of } from "rxjs";
import {
  CLUSTER_SET_AUTOUPDATE_ANNOTATION,
  CLUSTER_SET_EMPTY,
  DEFAULT_CLUSTER_SET,
  GLOBAL_CLUSTER_SET,
  isDeleting,
  isSetMember,
  jsonEqual,
  ManagedClusterSet,
  type ManagedCluster,
} from "@spokewise/api";
import { keysOf, nameOf, type Change, type ConditionUpdate, type Controller, type Runtime } from "@spokewise/kube";
import type { Caches } from "../caches.js";

const BUILT_IN = new Map<string, ManagedClusterSet["spec"]["clusterSelector"]>([
  [DEFAULT_CLUSTER_SET, { selectorType: "ExclusiveClusterSetLabel" }],
  [GLOBAL_CLUSTER_SET, { selectorType: "LabelSelector", labelSelector: {} }],
]);

// A count in the message would cost a write, and a pass over the fleet, for every cluster that joins.
const emptiness = (empty: boolean): ConditionUpdate =>
  empty
    ? { type: CLUSTER_SET_EMPTY, status: "True", reason: "NoClusterMatched", message: "No cluster is in this set." }
    : { type: CLUSTER_SET_EMPTY, status: "False", reason: "ClustersSelected", message: "The set has members." };

/** Keeps the sets `default` and `global`, and says of every set whether it is empty. */
export function clusterSetController({ client }: Runtime, { clusters, sets }: Caches): Controller {
  const enteredOrLeft = ({ object, previous }: Change<ManagedCluster>): string[] =>
    sets
      .list()
      .filter((set) => isSetMember(set, object) !== (previous !== undefined && isSetMember(set, previous)))
      .map(nameOf);
  const relabelled$ = clusters.changes$.pipe(
    filter(({ object, previous }) => !previous || !jsonEqual(object.metadata.labels, previous.metadata.labels)),
  );

  return {
    name: "cluster-sets",
    keys$: merge(of(...BUILT_IN.keys()), keysOf(sets), relabelled$.pipe(mergeMap(enteredOrLeft))),
    async reconcile(name, { signal }) {
      const clusterSelector = BUILT_IN.get(name);
      const set = sets.get({ name });
      if (!set && clusterSelector)
        await client.create(ManagedClusterSet, { metadata: { name }, spec: { clusterSelector } }, { signal });
      if (!set || isDeleting(set)) return;

      const restore = clusterSelector && set.metadata.annotations?.[CLUSTER_SET_AUTOUPDATE_ANNOTATION] !== "false";
      const wanted = restore ? { ...set, spec: { ...set.spec, clusterSelector } } : set;
      const stored = await client.update(ManagedClusterSet, set, wanted, { signal });
      const empty = !clusters.list().some((cluster) => isSetMember(stored, cluster));
      await client.setConditions(ManagedClusterSet, stored, [emptiness(empty)], { signal });
    },
  };
}
