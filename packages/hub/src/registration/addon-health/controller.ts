import { filter, map, merge, mergeMap } from "rxjs";
import {
  ADDON_AVAILABLE,
  CLUSTER_AVAILABLE,
  keyOf,
  ManagedClusterAddOn,
  parseKey,
  type Condition,
} from "@spokewise/api";
import {
  changesIn,
  findCondition,
  ignoreNotFound,
  nameOf,
  namespaceOf,
  type Controller,
  type Runtime,
} from "@spokewise/kube";
import type { Caches } from "../caches.js";

/** While a cluster is unreachable, nothing is known about the health of its addons, and they say so. */
export function addonHealthController({ client }: Runtime, { clusters, addons }: Caches): Controller {
  function silenceOf(name: string): Condition | undefined {
    const available = findCondition(clusters.get({ name }), CLUSTER_AVAILABLE);
    return available?.status === "Unknown" ? available : undefined;
  }

  const availability$ = changesIn(clusters, (cluster) => findCondition(cluster, CLUSTER_AVAILABLE)?.status);
  return {
    name: "unreachable-addons",
    keys$: merge(
      addons.changes$.pipe(map(({ object }) => object)),
      availability$.pipe(mergeMap((cluster) => addons.list(nameOf(cluster)))),
    ).pipe(
      filter((addon) => silenceOf(namespaceOf(addon)) !== undefined),
      map(({ metadata }) => keyOf(metadata)),
    ),
    async reconcile(key, { signal }) {
      const addon = addons.get(parseKey(key));
      const silence = addon && silenceOf(namespaceOf(addon));
      // Insisting on our own reason would start a fight with a manager that also says Unknown.
      if (!silence || findCondition(addon, ADDON_AVAILABLE)?.status === "Unknown") return;
      const { status, reason, message } = silence;
      await client
        .setConditions(ManagedClusterAddOn, addon, [{ type: ADDON_AVAILABLE, status, reason, message }], { signal })
        .catch(ignoreNotFound);
    },
  };
}
