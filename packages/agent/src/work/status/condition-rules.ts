import { WORK_COMPLETE, type ConditionRule, type Manifest } from "@spokewise/api";
import { isConditionTrue, type Conditioned, type ConditionUpdate } from "@spokewise/kube";
import { fieldOf } from "../fields/field-set.js";

type Kinded = Pick<Manifest, "apiVersion" | "kind">;

const COMPLETION: Record<string, (object: Manifest) => boolean> = {
  "batch/v1 Job": (job) => ["Complete", "Failed"].some((type) => isConditionTrue(job as Conditioned, type)),
  "v1 Pod": (pod) => ["Succeeded", "Failed"].includes(fieldOf(pod.status, "phase") as string),
};

/** The rules that give a condition for this kind. */
export const applicableRules = (rules: readonly ConditionRule[] = [], { apiVersion, kind }: Kinded): ConditionRule[] =>
  rules.filter(
    ({ type, condition }) =>
      type === "WellKnownConditions" && condition === WORK_COMPLETE && `${apiVersion} ${kind}` in COMPLETION,
  );

export function evaluateRules(
  rules: readonly ConditionRule[] | undefined,
  object: Manifest,
): Promise<ConditionUpdate[]> {
  return Promise.resolve(
    applicableRules(rules, object).map(({ condition: type, message }) => {
      const result = COMPLETION[`${object.apiVersion} ${object.kind}`]?.(object);
      message ||= `Manifest is ${result ? "" : "not "}${type}`;
      return { type, status: result ? "True" : "False", reason: "ConditionRuleEvaluated", message };
    }),
  );
}
