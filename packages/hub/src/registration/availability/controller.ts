import { defer, ignoreElements, map, merge, tap } from "rxjs";
import { CLUSTER_ACCEPTED, CLUSTER_AVAILABLE, CLUSTER_LEASE, Lease, ManagedCluster } from "@spokewise/api";
import { findCondition, keysOf, namespaceOf, type Controller, type Runtime } from "@spokewise/kube";
import type { Caches } from "../caches.js";
import { graceLeftMs, observe, planClockSync, silent, type Sighting } from "./plan.js";

/** Marks a cluster Unknown when the hub, while able to hear it, has not seen its lease change for five periods. */
export function availabilityController({ client, clock }: Runtime, { clusters, leases }: Caches): Controller {
  const sightings = new Map<string, Sighting>();
  let outage = false;
  let recoveredAt = 0;

  function heardFromHub(): void {
    if (outage) recoveredAt = clock.now();
    outage = false;
  }

  /** Asks the API server, because our watch may be what has gone silent. */
  async function isReallySilent(name: string, sighting: Sighting, signal: AbortSignal): Promise<boolean> {
    const askedAt = clock.now();
    const lease = await client
      .find(Lease, { namespace: name, name: CLUSTER_LEASE }, { signal, urgent: true })
      .catch((error: unknown) => {
        outage = true;
        throw error;
      });
    outage ||= clock.now() - askedAt > sighting.periodMs;
    heardFromHub();
    if (!lease || lease.spec?.renewTime === sighting.renewTime)
      return graceLeftMs(sighting, recoveredAt, clock.now()) <= 0;
    sightings.set(name, { ...sighting, since: clock.now() });
    return false;
  }

  return {
    name: "cluster-availability",
    keys$: defer(() => {
      // What an earlier term as leader saw says nothing about the time in between.
      sightings.clear();
      return merge(
        keysOf(clusters),
        leases.changes$.pipe(
          tap(heardFromHub),
          map(({ object }) => namespaceOf(object)),
        ),
        leases.errors$.pipe(
          tap(() => (outage = true)),
          ignoreElements(),
        ),
      );
    }),
    async reconcile(name, { signal }) {
      const cluster = clusters.get({ name });
      if (!cluster || !findCondition(cluster, CLUSTER_ACCEPTED)) return void sightings.delete(name);
      const lease = leases.get({ namespace: name, name: CLUSTER_LEASE });
      const sighting = observe(sightings.get(name), cluster, lease, clock.now());
      sightings.set(name, sighting);

      const known = findCondition(cluster, CLUSTER_AVAILABLE)?.status !== "Unknown";
      const overdue = known && graceLeftMs(sighting, recoveredAt, clock.now()) <= 0;
      const expired = overdue && (await isReallySilent(name, sighting, signal));
      const conditions = [planClockSync(cluster, sighting) ?? [], expired ? silent(sighting) : []].flat();
      await client.setConditions(ManagedCluster, cluster, conditions, { signal });
      if (known && !expired)
        return { requeueAfterMs: graceLeftMs(sightings.get(name) ?? sighting, recoveredAt, clock.now()) };
    },
  };
}
