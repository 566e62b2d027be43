import { expect, test } from "@jest/globals";
import { redactorFor, withoutSecrets } from "./secrets.js";

test("feedback that repeats a wrapped Secret is hidden, and other feedback stays", () => {
  const secret = { kind: "Secret", stringData: { key: "correct-horse" } };
  const values = [
    { name: "copy", fieldValue: { type: "JsonRaw", jsonRaw: JSON.stringify({ key: btoa("correct-horse") }) } },
    { name: "plain", fieldValue: { type: "String", string: "correct-horse" } },
    { name: "phase", fieldValue: { type: "String", string: "Ready" } },
  ];
  const work = {
    spec: { workload: { manifests: [{ kind: "Wrapper", spec: { secret } }] } },
    status: { resourceStatus: { manifests: [{ resourceMeta: { kind: "Wrapper" }, statusFeedback: { values } }] } },
  };
  const [{ statusFeedback }] = withoutSecrets(work, redactorFor([work])).status.resourceStatus.manifests;
  const shown = statusFeedback.values.map(({ fieldValue }) => fieldValue.jsonRaw ?? fieldValue.string);
  expect(shown).toEqual(['{"key":"[redacted]"}', "[redacted]", "Ready"]);
});
