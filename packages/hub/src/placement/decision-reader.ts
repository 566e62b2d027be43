import { merge, type Observable } from "rxjs";
import { keyOf, Placement, PLACEMENT_LABEL, PlacementDecision, type ObjectRef } from "@spokewise/api";
import { keysOf, type Runtime } from "@spokewise/kube";
import { readDecisions, type Decisions } from "./decision-groups.js";

export interface DecisionReader {
  /** The `namespace/name` of each placement whose decisions may have changed. */
  changes$: Observable<string>;
  /** The same object until the placement or one of its pages changes, so it is cheap to ask for each cluster. */
  read(placement: Required<ObjectRef>): Decisions;
}

/** The key of the placement that a page is labelled with, if any. */
export function labelledPlacement({ metadata: { namespace, labels } }: PlacementDecision): string[] {
  const name = labels?.[PLACEMENT_LABEL];
  return name ? [keyOf({ namespace, name })] : [];
}

/** Reads placements' decisions from the caches. Create it before the informers start. */
export function decisionReader({ informers }: Pick<Runtime, "informers">): DecisionReader {
  const placements = informers.of(Placement);
  const decisions = informers.of(PlacementDecision);
  const byPlacement = decisions.index("placement", labelledPlacement);
  const known = new WeakMap<object, { pages: PlacementDecision[]; result: Decisions }>();
  return {
    changes$: merge(keysOf(placements), keysOf(decisions, labelledPlacement)),
    read(ref) {
      const placement = placements.get(ref);
      const pages = byPlacement.get(keyOf(ref));
      const anchor = placement ?? pages[0];
      const last = anchor && known.get(anchor);
      if (last?.pages.length === pages.length && last.pages.every((page, at) => page === pages[at])) return last.result;
      const result = readDecisions(ref, placement, pages);
      if (anchor) known.set(anchor, { pages, result });
      return result;
    },
  };
}
