import { keyOf, type Placement, type PlacementDecision } from "@spokewise/api";
import { clustersOf } from "./decision-groups.js";
import { labelledPlacement } from "./decision-reader.js";

/**
 * For each cluster, how many placements other than `placement` have it. `planned` holds, by placement, the decisions
 * that are still being written: without them, placements created together would all pick the same idle cluster.
 */
export function loadBesides(
  { metadata }: Placement,
  decisions: readonly PlacementDecision[],
  planned: ReadonlyMap<string, readonly string[]> = new Map(),
): Map<string, number> {
  const own = keyOf(metadata);
  const load = new Map<string, number>();
  const add = (cluster: string): void => void load.set(cluster, (load.get(cluster) ?? 0) + 1);
  for (const page of decisions) {
    const [key = ""] = labelledPlacement(page);
    if (key !== own && !planned.has(key)) clustersOf(page).forEach(add);
  }
  for (const [key, clusters] of planned) if (key !== own) clusters.forEach(add);
  return load;
}
