import { expect, test } from "@jest/globals";
import type { ManifestWork } from "@spokewise/api";
import { progressOf } from "./replica.js";

const OWN_RULE = [{ resourceIdentifier: {}, conditionRules: [{ condition: "Progressing", type: "CEL" }] }];

/** `Type` is True, `!Type` is False, and `Type~` is about the generation before. */
const work = (words: string, manifestConfigs?: object[]) =>
  ({
    metadata: { name: "work", generation: 2 },
    spec: {
      workload: { manifests: [{ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a" } }] },
      manifestConfigs,
    },
    status: {
      conditions: words.split(" ").map((word) => ({
        type: word.replace(/\W/g, ""),
        status: word.startsWith("!") ? "False" : "True",
        observedGeneration: word.endsWith("~") ? 1 : 2,
      })),
    },
  }) as ManifestWork;

test.each([
  { rule: "objects that exist need no Progressing rule", given: work("Applied Available"), want: "healthy" },
  { rule: "earlier health proves nothing", given: work("Applied~ Available~"), want: "updating" },
  { rule: "an earlier failure is not blamed on this template", given: work("!Applied~ Degraded~"), want: "updating" },
  { rule: "a refused object fails the cluster", given: work("!Applied Available"), want: "failed" },
  { rule: "so does Degraded", given: work("Applied Available Degraded"), want: "failed" },
  { rule: "Degraded must have been judged anew", given: work("Applied Available !Degraded~"), want: "updating" },
  { rule: "a finished Job may be gone", given: work("Applied !Available Complete"), want: "healthy" },
  { rule: "the author's rule must have spoken", given: work("Applied Available", OWN_RULE), want: "updating" },
  {
    rule: "the author's rule holds the cluster",
    given: work("Applied Available Progressing", OWN_RULE),
    want: "updating",
  },
  { rule: "the author's rule releases it", given: work("Applied Available !Progressing", OWN_RULE), want: "healthy" },
])("$rule", ({ given, want }) => {
  expect(progressOf(given, 0).state).toBe(want);
});
