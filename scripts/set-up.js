// Makes a clone ready to run, whether it is fresh or has just been pulled.
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root, run } from "./run.js";

const lock = createHash("sha256")
  .update(readFileSync(join(root, "package-lock.json")))
  .digest("hex");
const stamp = join(root, "node_modules", ".installed-lock");

if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== lock) {
  console.error("Installing dependencies...");
  // On Windows npm is a batch file, which only a shell can start.
  run("npm", ["ci", "--include=dev", "--ignore-scripts", "--loglevel=error"], {
    shell: process.platform === "win32",
    stdio: ["ignore", 2, 2],
  });
  writeFileSync(stamp, lock);
}
await import("./build.js");
