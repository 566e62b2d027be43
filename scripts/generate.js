// Writes manifests/crds from the schemas in packages/api.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { root, run } from "./run.js";

// A stale build would write stale files.
run(process.execPath, [join(root, "scripts", "compile.js")], { cwd: join(root, "packages", "api") });
const { crdFiles } = await import("../packages/api/dist/crd-files.js");

const folder = join(root, "manifests", "crds");
const files = Object.entries(crdFiles());
rmSync(folder, { recursive: true, force: true });
for (const [file, text] of files) {
  mkdirSync(dirname(join(folder, file)), { recursive: true });
  writeFileSync(join(folder, file), text);
}
