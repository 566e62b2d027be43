import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "@jest/globals";
import { HUB_NAMESPACE_RULES, HUB_RULES } from "@spokewise/hub/rules";
import { manifestFiles } from "./files.js";

test("manifests/ is current (if not, run `npm run generate`)", () => {
  const folder = fileURLToPath(new URL("../../../../manifests", import.meta.url));
  const files = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith(".yaml"));
  const stored = Object.fromEntries(
    files.map((file) => [file, readFileSync(join(folder, file), "utf8").replaceAll("\r\n", "\n")]),
  );
  expect(stored).toEqual(manifestFiles());
});

test("no rule of the hub has a wildcard, and none reaches every Secret", () => {
  const rules = [...HUB_RULES, ...HUB_NAMESPACE_RULES];
  expect(rules.flatMap(({ apiGroups, resources, verbs }) => [...apiGroups, ...resources, ...verbs])).not.toContain("*");
  expect(HUB_RULES.filter(({ resources, resourceNames }) => resources.includes("secrets") && !resourceNames)).toEqual(
    [],
  );
});
