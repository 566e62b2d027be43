import { PlacementDecision } from "@spokewise/api";
import { labelledPlacement } from "@spokewise/hub/placement/decision-reader";
import type { Index, Runtime } from "@spokewise/kube";

/** The hub's decisions, by their placement's key. It stays empty on a hub that has none, or does not let us list them. */
export async function followDecisions(runtime: Runtime, signal?: AbortSignal): Promise<Index<PlacementDecision>> {
  const pages = runtime.informers.of(PlacementDecision);
  await pages.whenSynced(signal).catch((err: unknown) => {
    pages.stop();
    signal?.throwIfAborted();
    runtime.logger.warn({ err }, "cannot read placement decisions; rollouts are shown without their groups");
  });
  return pages.index("placement", labelledPlacement);
}
