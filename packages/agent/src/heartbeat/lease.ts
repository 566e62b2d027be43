import { map, Subject } from "rxjs";
import {
  CLUSTER_ACCEPTED,
  CLUSTER_AVAILABLE,
  CLUSTER_LEASE,
  DEFAULT_LEASE_SECONDS,
  Lease,
  MANAGED_BY_LABEL,
  MANAGED_BY_SPOKEWISE,
  type ManagedCluster,
} from "@spokewise/api";
import {
  changesIn,
  findCondition,
  isConditionTrue,
  isConflict,
  microTime,
  nameOf,
  type Controller,
  type ReconcileResult,
} from "@spokewise/kube";
import { acceptedCluster, type ClusterContext } from "./context.js";

const periodMsOf = ({ spec }: ManagedCluster): number =>
  Math.max(spec?.leaseDurationSeconds || DEFAULT_LEASE_SECONDS, 1) * 1000;

/** Renews the cluster's lease on the hub, with one request a period. It waits on nothing else that the agent does. */
export class ClusterLease {
  readonly renewed$ = new Subject<void>();
  readonly controller: Controller;
  #lease?: Lease;
  #freshUntil = 0;
  #failing = false;

  constructor(private readonly context: ClusterContext) {
    const reasonsToRenew = (cluster: ManagedCluster): unknown => [
      isConditionTrue(cluster, CLUSTER_ACCEPTED),
      periodMsOf(cluster),
      findCondition(cluster, CLUSTER_AVAILABLE)?.status === "Unknown",
    ];
    this.controller = {
      name: "cluster-lease",
      keys$: changesIn(context.clusters, reasonsToRenew).pipe(map(nameOf)),
      backoff: { firstMs: 250, maxMs: 10_000 },
      reconcile: () => this.#beat(),
    };
  }

  /** Whether the hub has heard from us lately. If not, it would only take back any claim to be available. */
  get fresh(): boolean {
    return this.context.hub.clock.now() < this.#freshUntil;
  }

  /** A Spokewise hub goes by when a renewal arrives. A stock hub goes by the time written in it. */
  get judgedByArrival(): boolean {
    return this.#lease?.metadata.labels?.[MANAGED_BY_LABEL] === MANAGED_BY_SPOKEWISE;
  }

  async #beat(): Promise<ReconcileResult | void> {
    const { hub, signal } = this.context;
    const cluster = acceptedCluster(this.context);
    if (!cluster)
      return hub.logger.warn("the hub has detached this cluster or no longer accepts it; not renewing its lease");
    const periodMs = periodMsOf(cluster);
    try {
      await this.#renew(Math.min(Math.max(periodMs, 3000), 30_000));
    } catch (err) {
      if (!this.#failing && !isConflict(err) && !signal.aborted)
        hub.logger.warn({ err }, "cannot renew the lease; retrying");
      this.#failing ||= !isConflict(err);
      return { retry: true, requeueAfterMs: periodMs };
    }
    this.#failing = false;
    this.#freshUntil = hub.clock.now() + 2 * periodMs;
    this.renewed$.next();
    // A little early, at random, so that clusters that started together drift apart.
    return { requeueAfterMs: periodMs * (1 - Math.random() / 10) };
  }

  async #renew(timeoutMs: number): Promise<void> {
    const { hub, clusterName, signal } = this.context;
    const options = { signal, urgent: true, timeoutMs };
    const known = this.#lease;
    this.#lease = undefined;
    const lease = known ?? (await hub.client.get(Lease, { namespace: clusterName, name: CLUSTER_LEASE }, options));
    const spec = { ...lease.spec, renewTime: microTime(hub.clock.now()) };
    this.#lease = await hub.client.replace(Lease, { ...lease, spec }, options);
  }
}
