import { merge, takeUntil, type Observable } from "rxjs";
import {
  ADDON_NAME_LABEL,
  CertificateSigningRequest,
  CLUSTER_NAME_LABEL,
  GRANTED_CLUSTER_LABEL,
  keyOf,
  type KubeObject,
  type LabelSelector,
} from "@spokewise/api";
import { keysOf, type Index, type Informer, type Within } from "@spokewise/kube";
import type { HubView } from "../manager/hub-view.js";
import { GRANT_KINDS, type Grant } from "./grants.js";

/** The objects of one kind that belong to installations, which two labels name. */
export interface Cache<T extends KubeObject> {
  informer: Informer<T>;
  /** By the key of their ManagedClusterAddOn. */
  byAddon: Index<T>;
  keys$: Observable<string>;
}

export function selectorFor(clusterLabel: string, only: readonly string[] | undefined): LabelSelector {
  const addons = only ? { operator: "In", values: [...only] } : { operator: "Exists" };
  return {
    matchExpressions: [
      { key: ADDON_NAME_LABEL, ...addons },
      { key: clusterLabel, operator: "Exists" },
    ],
  };
}

function cacheOf<T extends KubeObject>(informer: Informer<T>, clusterLabel: string): Cache<T> {
  const keys = ({ metadata: { labels = {} } }: T): string[] => {
    const [namespace, name] = [labels[clusterLabel], labels[ADDON_NAME_LABEL]];
    return namespace && name ? [keyOf({ namespace, name })] : [];
  };
  informer.start();
  return { informer, byAddon: informer.index("installation", keys), keys$: keysOf(informer, keys) };
}

/** The watches that registration needs. They start when this is made, which is once an addon has a `registration`. */
export class RegistrationCaches {
  readonly requests: Cache<CertificateSigningRequest>;
  readonly grants: readonly Cache<Grant>[];
  readonly grantKeys$: Observable<string>;
  readonly #failures = new Map<object, Error>();

  /** With `only`, other addons' objects are left out. */
  constructor({ informers, shard }: HubView, only: readonly string[] | undefined, stopped$: Observable<void>) {
    const selection = (label: string): { labelSelector: LabelSelector; within?: Within } => ({
      within: shard.within(label),
      labelSelector: selectorFor(label, only),
    });
    this.requests = cacheOf(informers.of(CertificateSigningRequest, selection(CLUSTER_NAME_LABEL)), CLUSTER_NAME_LABEL);
    this.grants = GRANT_KINDS.map((kind) =>
      cacheOf(informers.of(kind, selection(GRANTED_CLUSTER_LABEL)), GRANTED_CLUSTER_LABEL),
    );
    this.grantKeys$ = merge(...this.grants.map(({ keys$ }) => keys$));
    for (const { informer } of [this.requests, ...this.grants]) {
      informer.errors$.pipe(takeUntil(stopped$)).subscribe((error) => this.#failures.set(informer, error));
    }
  }

  /** Waits for the first lists. One that is known to fail rejects at once, so that no worker waits out its backoff. */
  async whenSynced(signal: AbortSignal): Promise<void> {
    for (const { informer } of [this.requests, ...this.grants]) {
      const failure = this.#failures.get(informer);
      if (failure && !informer.synced) throw failure;
      await informer.whenSynced(signal);
    }
  }
}
