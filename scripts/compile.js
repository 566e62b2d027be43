// Compiles the workspace in the current folder. `npm run typecheck` checks all of them at once, and one pass writes all
// their declarations, so this only strips the types. That needs no other file, and takes a fifth of the time.
import { rmSync } from "node:fs";
import { binOf, run } from "./run.js";

rmSync("dist", { recursive: true, force: true });
run(process.execPath, [binOf("typescript", "tsc"), "--noCheck", "--noResolve", "--declaration", "false"], {
  cwd: process.cwd(),
});
