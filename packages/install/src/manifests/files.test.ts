import { expect, test } from "@jest/globals";
import { HUB_NAMESPACE_RULES, HUB_RULES } from "@spokewise/hub/rules";

test("no rule of the hub has a wildcard, and none reaches every Secret", () => {
  const rules = [...HUB_RULES, ...HUB_NAMESPACE_RULES];
  expect(rules.flatMap(({ apiGroups, resources, verbs }) => [...apiGroups, ...resources, ...verbs])).not.toContain("*");
  expect(HUB_RULES.filter(({ resources, resourceNames }) => resources.includes("secrets") && !resourceNames)).toEqual(
    [],
  );
});
