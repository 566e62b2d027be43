// Several managers can divide a fleet by its clusters' labels.
import { EMPTY, merge, type Observable } from "rxjs";
import { formatSelector, ManagedCluster, parseSelector, specHash, type LabelSelector } from "@spokewise/api";
import type { Informers, Within } from "@spokewise/kube";

/** The clusters that one manager looks after. */
export interface Shard {
  serves(cluster: string): boolean;
  /** Each cluster that it has begun to serve. */
  served$: Observable<string>;
  /** Limits a cache to the shard, given the label that names an object's cluster. Undefined for the whole fleet. */
  within(label?: string): Within | undefined;
}

export const WHOLE_FLEET: Shard = { serves: () => true, served$: EMPTY, within: () => undefined };

interface ScopedCache {
  covers(cluster: string): boolean;
  covered$: Observable<string>;
}

/** A cluster is served only once `caches` hold all of its objects, since one that is missing would be made anew. */
export function shardOf(owners: Within["owners"], caches: readonly ScopedCache[]): Shard {
  return {
    serves: (name) => owners.get({ name }) !== undefined && caches.every((cache) => cache.covers(name)),
    served$: merge(...caches.map(({ covered$ }) => covered$)),
    within: (label) => ({ owners, label }),
  };
}

export const shardClusters = (informers: Informers, labelSelector: LabelSelector): Within["owners"] =>
  informers.of(ManagedCluster, { labelSelector });

/** What sets a shard's Lease and Deployment apart from the others'. Spacing in the selector makes no difference. */
export const shardSuffix = (selector: string): string =>
  `-${specHash({ selector: formatSelector(parseSelector(selector)) }).slice(0, 8)}`;
