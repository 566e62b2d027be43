import { DEFAULT_CLUSTER_SET, GLOBAL_CLUSTER_SET, type ManagedClusterSet, type PlacementSpec } from "@spokewise/api";
import { labelSelectorProblems } from "./spec-problems.js";

/** The cluster sets that a placement chooses from. */
export interface Scope {
  /** Only what decides membership, so that two scopes are equal when they admit the same clusters. */
  sets: readonly ManagedClusterSet[];
  /** Whether the namespace has any set bound to it, be it one that the placement does not list. */
  anyBound: boolean;
  problems: readonly string[];
}

/** `bindings` are the names of the ManagedClusterSetBindings in the placement's namespace. */
export function scopeOf(
  { clusterSets = [] }: PlacementSpec,
  bindings: readonly string[],
  findSet: (name: string) => ManagedClusterSet | undefined,
): Scope {
  const sets: ManagedClusterSet[] = [];
  const problems: string[] = [];
  for (const name of bindings.filter((each) => clusterSets.length === 0 || clusterSets.includes(each)).sort()) {
    const set = findSet(name);
    if (set) {
      const { clusterSelector } = set.spec;
      sets.push({ apiVersion: set.apiVersion, kind: set.kind, metadata: { name }, spec: { clusterSelector } });
      if (clusterSelector?.selectorType !== "LabelSelector") continue;
      problems.push(
        ...labelSelectorProblems(`ManagedClusterSet "${name}": labelSelector`, clusterSelector.labelSelector),
      );
    } else if (name === DEFAULT_CLUSTER_SET || name === GLOBAL_CLUSTER_SET) {
      // It will be back in a moment, and must not take every addon with it in the meantime.
      problems.push(`The built-in ManagedClusterSet "${name}" is missing. The hub creates it again.`);
    }
  }
  return { sets, anyBound: bindings.some((name) => findSet(name) !== undefined), problems };
}
