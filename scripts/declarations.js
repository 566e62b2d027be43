// Writes the declarations of all workspaces in one pass, which reads their dependencies' types once and not once each.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { binOf, root, run } from "./run.js";

rmSync(join(root, ".declarations"), { recursive: true, force: true });
run(process.execPath, [binOf("typescript", "tsc"), "--project", "tsconfig.declarations.json"]);
