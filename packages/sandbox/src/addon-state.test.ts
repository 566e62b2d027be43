import { expect, test } from "@jest/globals";
import { addonState } from "./addon-state.js";

test.each([
  {
    rule: "the hosting cluster refuses what the managed one took",
    conditions: { ManifestApplied: "True", HostingManifestApplied: "False", Available: "True" },
    want: "Failed",
  },
  { rule: "no status yet", conditions: {}, want: "Progressing" },
  { rule: "applied, with no word on health", conditions: { ManifestApplied: "True" }, want: "Progressing" },
  { rule: "applied and healthy", conditions: { ManifestApplied: "True", Available: "True" }, want: "Available" },
  {
    rule: "health does not count before the objects are applied",
    conditions: { Available: "True" },
    want: "Progressing",
  },
  {
    rule: "a failed render outranks old health",
    conditions: { ManifestApplied: "False", Available: "True" },
    want: "Failed",
  },
  {
    rule: "so does a failed rollout",
    conditions: { ManifestApplied: "True", Available: "True", Degraded: "True" },
    want: "Degraded",
  },
])("$rule: $want", ({ conditions, want }) => {
  const status = { conditions: Object.entries(conditions).map(([type, status]) => ({ type, status, message: type })) };
  expect(addonState({ metadata: {}, status }).state).toBe(want);
});
