import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { ConfigMap, DEFAULT_ADDON_NAMESPACE } from "@spokewise/api";
import { KubeClient, loadKubeconfig } from "@spokewise/kube";
import { eventually } from "@spokewise/sandbox";
import { scratchFolder } from "../../kube/test/scratch.js";
import { spokewise } from "./command.js";

const { dir, write } = scratchFolder();

/** Each run has a temporary folder of its own, which every program it starts has in its environment. */
function dev(name, args) {
  const temp = join(dir, name);
  mkdirSync(temp);
  const processes = () =>
    execFileSync("ps", ["axeww"], { encoding: "utf8", maxBuffer: 2 ** 26 })
      .split("\n")
      .filter((line) => line.includes(`TMPDIR=${temp}`));
  return {
    ...spokewise(["dev", ...args], { cwd: dir, env: { TMPDIR: temp } }),
    processes,
    leftovers: () => [...readdirSync(temp), ...processes()],
  };
}

const addon = (name, body) => `import type { AgentAddon } from "spokewise";
import { greeting } from "./words.js";
export default { name: "${name}", manifests: ({ namespace }) => ${body} } satisfies AgentAddon;
`;
const map = (name, text) =>
  `[{ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "${name}", namespace }, data: { text: ${text} } }]`;

test("--once brings the example to both spokes, exits 0 and leaves nothing", async () => {
  const run = dev("once", ["--once"]);
  const { status, stdout, stderr } = await run.exited;
  expect([status, stderr]).toEqual([0, ""]);
  for (const pattern of [/spoke-1 +hello +Available/, /spoke-2 +hello +Available/, /simulated/])
    expect(stdout).toMatch(pattern);
  expect(run.leftovers()).toEqual([]);
});

test("--once fails with the reason when a render throws", async () => {
  write(
    "throws.mjs",
    `export default { name: "throws", manifests() { throw new Error("no licence key\\u001b[2J"); } };`,
  );
  const run = dev("throws", ["throws.mjs", "--once", "--clusters", "1"]);
  const { status, stdout, stderr } = await run.exited;
  expect([status, stderr]).toEqual([1, expect.stringMatching(/throws on spoke-1 is Failed.*no licence key/)]);
  expect(stdout + stderr).not.toContain("\u001b");
  expect(run.leftovers()).toEqual([]);
});

test("saves reach the spoke, a broken save changes nothing, and Ctrl-C leaves nothing", async () => {
  write("words.ts", `export const greeting: string = "one";`);
  write("addon.ts", addon("live", map("a", "greeting")));
  const run = dev("live", ["addon.ts", "--clusters", "1"]);
  const [, kubeconfig] = await run.prints(/^ +spoke-1 +(\/\S+)$/m);
  const spoke = new KubeClient(loadKubeconfig({ kubeconfig }));
  const textOf = async (name) => (await spoke.find(ConfigMap, { namespace: DEFAULT_ADDON_NAMESPACE, name }))?.data.text;
  const holds = (name, text) => eventually(async () => expect(await textOf(name)).toBe(text));
  await holds("a", "one");

  write("words.ts", `export const greeting: string = "two";`);
  await holds("a", "two");

  write("addon.ts", addon("live", "[{"));
  await run.prints(/Cannot load addon.ts.*addon.ts:3.*last good version/s);
  await spoke.delete(ConfigMap, { namespace: DEFAULT_ADDON_NAMESPACE, name: "a" });
  await holds("a", "two");

  // Many editors save by renaming a new file over the old one.
  renameSync(write("addon.ts.new", addon("renamed", map("b", '"three"'))), join(dir, "addon.ts"));
  await Promise.all([holds("b", "three"), holds("a", undefined)]);

  expect(run.processes().length).toBeGreaterThan(6);
  run.child.kill("SIGINT");
  expect((await run.exited).status).toBe(0);
  expect(run.leftovers()).toEqual([]);
});

test("SIGTERM during the start leaves nothing, and --once does not call that success", async () => {
  const run = dev("early", ["--once", "--clusters", "1"]);
  await eventually(() => expect(run.processes().join("\n")).toContain("kube-apiserver"));
  run.child.kill("SIGTERM");
  expect((await run.exited).status).not.toBe(0);
  expect(run.leftovers()).toEqual([]);
});

test.each([
  { rule: "is missing", file: "absent.ts", want: /addon file absent.ts: it does not exist/ },
  { rule: "exports no addon", text: "export const a = 1;", want: /exports no addon/ },
  { rule: "throws as it loads", text: "\nthrow new Error('boom');", want: /boom \(.*bad.ts:2\)/ },
  { rule: "imports what is not there", text: "import './nowhere.js';", want: /Cannot find module '.\/nowhere.js'/ },
  {
    rule: "repeats a name",
    text: "export default [0, 1].map(() => ({ name: 'twin', manifests: () => [] }));",
    want: /twin/,
  },
])("a file that $rule is explained before any cluster starts", async ({ file = "bad.ts", text = "", want }) => {
  write("bad.ts", text);
  const { status, stdout, stderr } = await spokewise(["dev", file], { cwd: dir }).exited;
  expect([status, stderr]).toEqual([1, expect.stringMatching(want)]);
  expect(stdout + stderr).not.toMatch(/Starting|\n +at /);
});
