import { jsonEqual, type AddOnPlacementScore, type ManagedCluster, type ObjectRef } from "@spokewise/api";
import type { Candidate } from "./candidate.js";
import type { Rules } from "./rules.js";
import type { Scope } from "./scope.js";
import { isInScope, judge } from "./verdict.js";

export interface FleetView {
  clusters: { get(ref: ObjectRef): ManagedCluster | undefined; list(): ManagedCluster[] };
  scores: { get(ref: ObjectRef): AddOnPlacementScore | undefined };
}

/** The candidates of one placement under one spec and scope. It judges again only the clusters that have changed. */
export class Roster {
  /** Rises whenever something changes that scheduling depends on. */
  revision = 0;
  /** No verdict runs out before this time. */
  expiresAt = Infinity;
  readonly #candidates = new Map<string, Candidate>();
  readonly #expiries = new Map<string, number>();
  readonly #stale: Set<string>;
  /** Any one cluster in scope. Keeping them all would cost a fleet's worth of memory for each placement. */
  #member?: string;

  constructor(
    readonly rules: Rules,
    readonly scope: Scope,
    private readonly fleet: FleetView,
  ) {
    this.#stale = new Set(fleet.clusters.list().map(({ metadata }) => metadata.name));
  }

  get candidates(): Candidate[] {
    return [...this.#candidates.values()];
  }

  get hasMembers(): boolean {
    return this.#member !== undefined;
  }

  /** Notes that a cluster, or one of its scores, has changed. */
  touch(cluster: string): void {
    this.#stale.add(cluster);
  }

  /** Judges the clusters that have changed or run out, and yields after each so that the caller can take a break. */
  *refresh(now: number): Generator<void> {
    if (now >= this.expiresAt) this.#expire(now);
    for (const name of this.#stale) {
      this.#stale.delete(name);
      const cluster = this.fleet.clusters.get({ name });
      this.#noteMembership(name, cluster);
      this.#judge(name, cluster, now);
      yield;
    }
  }

  #expire(now: number): void {
    this.expiresAt = Infinity;
    for (const [name, at] of this.#expiries) {
      if (at <= now) this.#stale.add(name);
      else this.expiresAt = Math.min(this.expiresAt, at);
    }
  }

  #noteMembership(name: string, cluster: ManagedCluster | undefined): void {
    const had = this.hasMembers;
    if (had && name !== this.#member) return;
    if (cluster && isInScope(this.scope, cluster)) this.#member = name;
    else if (had) this.#member = this.fleet.clusters.list().find((each) => isInScope(this.scope, each))?.metadata.name;
    if (had !== this.hasMembers) this.revision++;
  }

  #judge(name: string, cluster: ManagedCluster | undefined, now: number): void {
    const scores = (resource: string) => this.fleet.scores.get({ namespace: name, name: resource });
    const { candidate, expiresAt = Infinity } = cluster ? judge(this.rules, this.scope, cluster, scores, now) : {};
    if (!jsonEqual(candidate, this.#candidates.get(name))) this.revision++;
    if (candidate) this.#candidates.set(name, candidate);
    else this.#candidates.delete(name);

    if (expiresAt < Infinity) this.#expiries.set(name, expiresAt);
    else this.#expiries.delete(name);
    this.expiresAt = Math.min(this.expiresAt, expiresAt);
  }
}
