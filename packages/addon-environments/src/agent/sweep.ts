// Destroys what the hub let go of while no agent ran here, as when the addon was disabled for a time.
import { filter, mergeMap, startWith, tap } from "rxjs";
import type { Controller } from "@spokewise/kube/public";
import type { EnvironmentRef } from "../driver.js";
import { EnvironmentAssignment } from "../kinds.js";
import { STEP_LIMIT_MS } from "./lifecycle.js";
import { callDriver, type Workplace } from "./workplace.js";

/** A cluster that has joined again has no assignments until they are written anew, which may take `graceMs`. */
export function sweepController(workplace: Workplace, graceMs: number): Controller {
  const { hub, assignments, drivers } = workplace;
  const graceEndsAt = hub.clock.now() + graceMs;
  const inGrace = (): boolean => hub.clock.now() < graceEndsAt;
  /** The names that have had an assignment since the start. They need no grace. */
  const known = new Set<string>();

  async function isWanted({ name, uid }: EnvironmentRef, signal: AbortSignal): Promise<boolean> {
    const ref = { namespace: hub.clusterName, name };
    if (assignments.get(ref)?.spec.uid === uid) return true;
    return (await hub.client.find(EnvironmentAssignment, ref, { signal }))?.spec.uid === uid;
  }

  return {
    name: "environment-sweep",
    keys$: assignments.changes$.pipe(
      filter(({ type }) => type === "deleted" || (type === "added" && inGrace())),
      tap(({ object }) => inGrace() && known.add(object.metadata.name)),
      startWith(undefined),
      mergeMap(() => drivers.map(({ name }) => name)),
    ),
    backoff: { firstMs: 1000, maxMs: 300_000 },
    async reconcile(driverName, { signal }) {
      const driver = drivers.find(({ name }) => name === driverName);
      if (!driver?.list) return;
      const limits = { signal, limitMs: STEP_LIMIT_MS };
      const leftMs = graceEndsAt - hub.clock.now();
      let retry = false;
      for (const found of (await callDriver(workplace, limits, async (context) => driver.list?.(context))) ?? []) {
        try {
          if ((leftMs > 0 && !known.has(found.name)) || (await isWanted(found, signal))) continue;
          await callDriver(workplace, limits, (context) => driver.destroy(found, context));
        } catch (err) {
          hub.logger.warn({ err, environment: found.name }, "cannot remove what an environment has left; retrying");
          retry = true;
        }
      }
      return { retry, requeueAfterMs: leftMs > 0 ? leftMs : undefined };
    },
  };
}
