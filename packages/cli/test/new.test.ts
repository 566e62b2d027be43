import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "@jest/globals";
import { folderWith } from "../../addon/test/render-fixtures.js";
import { spokewise } from "./command.js";

const MODULES = fileURLToPath(new URL("../../../node_modules", import.meta.url));
const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));
const run = (cwd, program, ...args) =>
  promisify(execFile)(program, args, { cwd }).catch((error) => Promise.reject(new Error(error.message + error.stdout)));

/** Stands in for `npm install`: unpacks the project's tarball, and links what is declared from this repository. */
async function install(project) {
  const modules = join(project, "node_modules");
  const { dependencies, devDependencies } = readJson(project, "package.json");
  mkdirSync(join(modules, ".bin"), { recursive: true });
  await run(project, "tar", "-xzf", dependencies.spokewise.replace(/^file:/, ""), "-C", modules);
  renameSync(join(modules, "package"), join(modules, "spokewise"));
  const declared = { ...devDependencies, ...readJson(modules, "spokewise/package.json").dependencies };
  for (const [name, version] of Object.entries(declared)) {
    expect(readJson(MODULES, name, "package.json").version).toBe(version);
    mkdirSync(dirname(join(modules, name)), { recursive: true });
    symlinkSync(join(MODULES, name), join(modules, name));
  }
  symlinkSync("../typescript/bin/tsc", join(modules, ".bin/tsc"));
  symlinkSync("../spokewise/bin/spokewise.js", join(modules, ".bin/spokewise"));
}

test("a new project builds, renders and passes its offline tests with the copy of Spokewise that it carries", async () => {
  const cwd = folderWith({ "log-shipper/.git/HEAD": "" });
  expect(await spokewise(["new", "log-shipper"], { cwd }).exited).toMatchObject({ status: 0, stderr: "" });
  const project = join(cwd, "log-shipper");
  await install(project);
  const [, rendered, tested] = await Promise.all([
    run(project, "npm", "run", "build"),
    run(project, "npm", "run", "render"),
    run(project, "npm", "test", "--", "render", `--cacheDirectory=${join(cwd, "cache")}`),
  ]);
  expect(rendered.stdout).toContain("name: log-shipper");
  expect(tested.stderr).toContain("3 passed");

  await run(cwd, process.execPath, join(project, "node_modules/.bin/spokewise"), "new", "second");
  expect(readdirSync(join(cwd, "second"))).toEqual(expect.arrayContaining([".gitignore", "Containerfile", "vendor"]));
});

test.concurrent.each([
  ["LogShipper", 'such as "log-shipper"'],
  ["../elsewhere", "Give a name, not a path"],
  ["spokewise", "a package that it depends on"],
  ["taken", "already exists"],
  ["file", "already exists"],
])("new %s is refused, and changes nothing", async (name, message) => {
  const cwd = folderWith({ "taken/addon.ts": "mine", file: "mine" });
  expect(await spokewise(["new", name], { cwd }).exited).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(message),
  });
  expect(readdirSync(cwd, { recursive: true }).sort()).toEqual(["file", "taken", "taken/addon.ts"]);
  expect(readFileSync(join(cwd, "taken/addon.ts"), "utf8")).toBe("mine");
  expect(existsSync(join(cwd, "../elsewhere"))).toBe(false);
});
