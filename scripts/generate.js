// Writes manifests/ from the schemas in packages/api and the objects in packages/install.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { root } from "./run.js";

// A stale build would write stale files.
await import("./build.js");
const { manifestFiles } = await import("../dist/install/manifests/files.js");

const folder = join(root, "manifests");
const files = Object.entries(manifestFiles());
rmSync(folder, { recursive: true, force: true });
for (const [file, text] of files) {
  mkdirSync(dirname(join(folder, file)), { recursive: true });
  writeFileSync(join(folder, file), text);
}
