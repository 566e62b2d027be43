// Builds the private workspaces and joins them into dist/, the one package that users install.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, posix, sep } from "node:path";
import { binOf, root, run } from "./run.js";

// Git installs run this for users, who have not agreed to turbo's telemetry.
const env = { ...process.env, TURBO_TELEMETRY_DISABLED: "1" };
// Progress goes to stderr: `npm pack` prints the tarball's name on stdout.
run(process.execPath, [binOf("turbo"), "run", "build", "declarations", "--output-logs=errors-only"], {
  env,
  stdio: ["ignore", 2, 2],
});

const SIBLING = /"@spokewise\/([\w-]+)(?:\/([\w/-]+))?"/g;

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => /\.(js|d\.ts|html|css|svg)$/.test(name))
    .map((name) => [folder, name]);

rmSync(join(root, "dist"), { recursive: true, force: true });
for (const workspace of readdirSync(join(root, "packages"))) {
  const built = join(root, "packages", workspace, "dist");
  const declared = join(root, ".declarations", workspace, "src");
  for (const [from, file] of [built, declared].flatMap(filesIn)) {
    const folder = dirname(join(workspace, file)).replaceAll(sep, "/");
    const text = readFileSync(join(from, file), "utf8").replace(
      SIBLING,
      (_, sibling, entry = "index") => `"./${posix.relative(folder, `${sibling}/${entry}.js`)}"`,
    );
    mkdirSync(join(root, "dist", folder), { recursive: true });
    writeFileSync(join(root, "dist", workspace, file), text);
  }
}
