import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { matchesWildcard, settingsFor } from "./manifest-configs.js";

test("a wildcard matches what its regular expression would", () => {
  const agrees = (pattern, text) =>
    matchesWildcard(pattern, text) === RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(text);
  fc.assert(fc.property(fc.stringMatching(/^[ab*]{0,5}$/), fc.stringMatching(/^[ab]{0,6}$/), agrees), {
    seed: 1,
    numRuns: 2000,
  });
});

test("each setting comes from the first matching config that has it", () => {
  const config = (name, settings, group = "apps") => ({
    resourceIdentifier: { group, resource: "deployments", namespace: "*", name },
    ...settings,
  });
  const manifestConfigs = [
    config("*", { updateStrategy: { type: "ReadOnly" } }, ""),
    config("web-*", { feedbackRules: ["first"], conditionRules: [] }),
    config("*", { updateStrategy: { type: "CreateOnly" }, feedbackRules: ["second"] }),
  ];
  const id = { group: "apps", resource: "deployments", namespace: "a", name: "web-1" };
  expect(settingsFor({ spec: { manifestConfigs } }, id)).toEqual({
    updateStrategy: { type: "CreateOnly" },
    feedbackRules: ["first"],
  });
});
