import { expect, test } from "@jest/globals";
import { broken, command, explanationOf, follow, holding, ok } from "./chain.js";

const links = [
  ["first", () => ok("Fine.")],
  ["idle", () => undefined],
  ["rollout", () => holding(broken("Paused.", [], "Resume."))],
  ["workload", () => broken("Crashing.", [], "Mend it.")],
  ["last", () => ok("Not reached.")],
];

test.each([
  { rule: "the chain ends at the first broken link", failing: false, want: ["first ok", "rollout broken"] },
  {
    rule: "a hold does not account for a failure",
    failing: true,
    want: ["first ok", "rollout unknown", "workload broken"],
  },
])("$rule", async ({ failing, want }) => {
  const explanation = explanationOf(await follow(links, failing));
  expect(explanation.links.map(({ name, status }) => `${name} ${status}`)).toEqual(want);
  expect(explanation.cause.link).toBe(explanation.links.at(-1).name);
});

test("evidence is short and has no repeats", () => {
  const lines = Array.from({ length: 12 }, (_, at) => `line ${at}`);
  expect(broken("", [undefined, ...lines, false, ...lines], "").evidence).toEqual([
    ...lines.slice(0, 10),
    "and 2 more",
  ]);
});

test.each([
  ["web", "`kubectl get web`"],
  ["a; b $(c)", "`kubectl get 'a; b $(c)'`"],
  ["--all", "`kubectl get NAME`"],
  ["a` `b", "`kubectl get NAME`"],
  ["a\nb", "`kubectl get NAME`"],
])("the name %j stays one word of a command", (name, want) => {
  expect(command`kubectl get ${name}`).toBe(want);
});
