// Compiles the workspace in the current folder. `npm run typecheck` checks all of them at once, so this only emits.
import { rmSync } from "node:fs";
import { binOf, run } from "./run.js";

rmSync("dist", { recursive: true, force: true });
run(process.execPath, [binOf("typescript", "tsc"), "--noCheck"], { cwd: process.cwd() });
