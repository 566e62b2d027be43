import { messageOf, type ClusterSelector, type Placement, type PlacementSpec } from "@spokewise/api";
import { lazily } from "@spokewise/kube";
import type { ClusterExpression } from "./cluster-expression.js";
import { prioritizersOf, type Prioritizer } from "./scores.js";
import { specProblems } from "./spec-problems.js";

const loadExpressions = lazily(() => import("./cluster-expression.js"));

export interface Predicate extends Omit<ClusterSelector, "celSelector"> {
  expressions: readonly ClusterExpression[];
}

/** A placement's spec, checked and compiled. */
export interface Rules {
  spec: PlacementSpec;
  /** While there are any, the rest must not be used. */
  problems: readonly string[];
  predicates: readonly Predicate[];
  /** None if the placement takes every cluster and asks for no scores, which spares it the ranking. */
  prioritizers: readonly Prioritizer[];
}

/** Asynchronous only because CEL is loaded when the first placement needs it. */
export async function compileRules(placement: Placement): Promise<Rules> {
  const { spec } = placement;
  const problems = specProblems(placement);
  const predicates: Predicate[] = [];
  for (const [at, { requiredClusterSelector = {} }] of (spec.predicates ?? []).entries()) {
    const { celSelector, ...selectors } = requiredClusterSelector;
    const expressions: ClusterExpression[] = [];
    for (const [position, source] of (celSelector?.celExpressions ?? []).entries()) {
      const { compileClusterExpression } = await loadExpressions();
      try {
        expressions.push(compileClusterExpression(source));
      } catch (error) {
        const path = `spec.predicates[${at}].requiredClusterSelector.celSelector.celExpressions[${position}]`;
        problems.push(`${path}: ${messageOf(error)}`);
      }
    }
    predicates.push({ ...selectors, expressions });
  }
  return { spec, problems, predicates, prioritizers: prioritizersOf(spec) };
}

export const hasExpressions = ({ predicates }: Rules): boolean =>
  predicates.some(({ expressions }) => expressions.length > 0);

/** An expression can compute the name of the scores that it reads, so it is taken to read them all. */
export const readsScores = (rules: Rules, resourceName: string): boolean =>
  hasExpressions(rules) || rules.prioritizers.some(({ addOn }) => addOn?.resourceName === resourceName);
