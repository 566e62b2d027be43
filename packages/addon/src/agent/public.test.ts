import { readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "@jest/globals";
import { connectToHub, keepLease } from "./public.js";

const here = dirname(fileURLToPath(import.meta.url));
const packages = join(here, "../../..");
const IMPORT = /^(?:import|export)(?! type )(?:[^;"]* from)? "([^"]+)";/gm;

/** The source files and libraries that importing `file` loads. */
function loadedBy(file, found = new Set()) {
  if (found.has(file)) return found;
  found.add(file);
  for (const [, specifier] of readFileSync(file, "utf8").matchAll(IMPORT)) {
    const [, workspace, path = "index"] = /^@spokewise\/([^/]+)(?:\/(.+))?$/.exec(specifier) ?? [];
    if (workspace) loadedBy(join(packages, workspace, "src", `${path}.ts`), found);
    else if (specifier.startsWith(".")) loadedBy(join(dirname(file), specifier.replace(/js$/, "ts")), found);
    else found.add(specifier);
  }
  return found;
}

test("it loads nothing of the hub or the manager, and no heavy library", () => {
  const loaded = [...loadedBy(join(here, "public.ts"))];
  const sources = loaded
    .filter((each) => each.endsWith(".ts"))
    .map((file) => relative(packages, file).replaceAll(sep, "/"));
  expect(sources).toContain("kube/src/client.ts");
  expect(sources.filter((file) => !/^(api|kube|addon\/src\/agent)\//.test(file))).toEqual([]);
  expect(
    loaded.filter((each) => !each.endsWith(".ts") && /x509|typebox|ajv|fastify|cel|client-node/.test(each)),
  ).toEqual([]);
});

test("a Secret that is not mounted is explained", () => {
  expect(() => connectToHub({ kubeconfig: join(here, "absent") })).toThrow(/Give the addon a `registration`/);
});

test.each([
  { options: { addon: "" }, problem: /addon's name/ },
  { options: { addon: "a", intervalSeconds: 0.5 }, problem: /whole number/ },
])("a Lease with $options is refused", async ({ options, problem }) => {
  await expect(keepLease({ ...options, kubeconfig: join(here, "absent") })).rejects.toThrow(problem);
});
