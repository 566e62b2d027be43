// eslint keeps imports between workspaces running one way, so a cycle can only be within one.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "@jest/globals";

const packages = fileURLToPath(new URL("../..", import.meta.url));
const sources = [...readdirSync(packages).map((workspace) => `${workspace}/src`), "dashboard/ui"].flatMap((folder) =>
  readdirSync(join(packages, folder), { recursive: true })
    .filter((file) => /\.tsx?$/.test(file))
    .map((file) => join(packages, folder, file)),
);

const importsOf = (file) =>
  [...readFileSync(file, "utf8").matchAll(/(?:from |import\()"(\.[^"]*)\.js"/g)]
    .flatMap(([, path]) => [".ts", ".tsx"].map((ending) => join(dirname(file), path + ending)))
    .filter((target) => existsSync(target));

test("no file imports itself through others, not even for a type", () => {
  const [seen, cycles] = [new Set(), []];
  function visit(file, path) {
    if (path.includes(file)) cycles.push(path.slice(path.indexOf(file)).map((each) => relative(packages, each)));
    if (seen.has(file)) return;
    seen.add(file);
    for (const next of importsOf(file)) visit(next, [...path, file]);
  }
  for (const file of sources) visit(file, []);
  expect(seen.size).toBeGreaterThan(500);
  expect(cycles).toEqual([]);
});
