import { expect, test } from "@jest/globals";
import { REPLICA_SET_LABEL } from "@spokewise/api";
import { expiryOf } from "./controller.js";

const work = ({ ttl, status = "True", observedGeneration = 2, labels }) => ({
  metadata: { name: "w", generation: 2, labels },
  spec: { deleteOption: { ttlSecondsAfterFinished: ttl } },
  status: {
    conditions: [{ type: "Complete", status, observedGeneration, lastTransitionTime: "1970-01-01T00:00:10Z" }],
  },
});

test.each([
  { rule: "the time counts from completion", given: { ttl: 5 }, want: 15_000 },
  { rule: "zero means at once", given: { ttl: 0 }, want: 10_000 },
  { rule: "unset means never", given: {}, want: undefined },
  { rule: "an unfinished work stays", given: { ttl: 0, status: "False" }, want: undefined },
  { rule: "completion of an earlier spec does not count", given: { ttl: 0, observedGeneration: 1 }, want: undefined },
  { rule: "a replica set's work stays", given: { ttl: 0, labels: { [REPLICA_SET_LABEL]: "a.b" } }, want: undefined },
])("$rule", ({ given, want }) => expect(expiryOf(work(given))).toBe(want));
