import { expect, test } from "@jest/globals";
import { evaluateRules } from "./condition-rules.js";
import { workConditions } from "./work-conditions.js";

const pod = { apiVersion: "v1", kind: "Pod", status: { phase: "Failed", conditions: [] } };
const cel = (celExpressions, rest) => ({ type: "CEL", condition: "Up", celExpressions, ...rest });
const known = (condition) => ({ type: "WellKnownConditions", condition, message: "unused" });
const ERROR = "ConditionRuleExpressionError";

test.each([
  { rule: cel([]), want: ["True", /^Manifest is Up$/] },
  { rule: cel(["hasConditions(object.status)", "object.absent"]), want: ["False", /^Manifest is not Up$/] },
  { rule: cel(["true"], { message: "plain", messageExpression: "''" }), want: ["True", /^plain$/] },
  { rule: cel(["true"], { messageExpression: "object.absent" }), want: ["True", /no such key: absent/] },
  { rule: cel(["true"], { messageExpression: "1" }), want: ["True", /must give a string/] },
  { rule: cel(["1"]), want: ["False", /must give true or false/, ERROR] },
  { rule: cel(["result"]), want: ["False", /no variable "result"/, ERROR] },
  {
    rule: cel(["true"], { condition: "Applied" }),
    want: ["Unknown", /cannot set the condition "Applied"/, "ConditionRuleInvalid"],
  },
  { rule: known("Complete"), want: ["True", /^Pod is in phase Failed$/] },
  { rule: known("Ready") },
])("$rule", async ({ rule, want }) => {
  const [status, message, reason = "ConditionRuleEvaluated"] = want ?? [];
  const conditions = want ? [expect.objectContaining({ status, reason, message: expect.stringMatching(message) })] : [];
  expect(await evaluateRules([rule], pod)).toEqual(conditions);
});

test.each([
  ["Complete", ["True", "Unknown", undefined], "Unknown"],
  ["Complete", ["True", "Unknown", "False"], "False"],
  ["Complete", ["True", undefined], "True"],
  ["Progressing", ["False", "Unknown", "True"], "True"],
  ["Progressing", ["False", "False"], "False"],
  ["Available", ["True", "False"], "False"],
])("%s of %j is %s for the work", (type, statuses, status) => {
  const manifests = statuses.map((each, ordinal) => ({
    resourceMeta: { ordinal },
    conditions: each ? [{ type, status: each, reason: "ConditionRuleEvaluated", message: "" }] : [],
  }));
  expect(workConditions(manifests, []).filter((each) => each.type === type)).toEqual([
    expect.objectContaining({ status }),
  ]);
});
