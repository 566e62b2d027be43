// Assembles the images as tars, with no container engine and no registry.
import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { layOutDependencies, layOutProduct } from "../../scripts/image.js";
import { root } from "../../scripts/run.js";

const sha256 = (data) => createHash("sha256").update(data).digest("hex");

/** Stands in for a base image: a program of this machine, with the libraries that it loads. */
function layOutProgram(folder, program, path) {
  // ldd fails for a static program, and does not name the loader of one that has no libraries.
  const loadedBy = (file) => spawnSync("ldd", [file], { encoding: "utf8" }).stdout.match(/\/\S+/g) ?? [];
  const libraries = [...loadedBy(program), ...loadedBy("/bin/sh").filter((file) => basename(file).startsWith("ld-"))];
  for (const library of libraries) cpSync(library, join(folder, library), { dereference: true });
  cpSync(program, join(folder, path), { dereference: true });
}

/** The user, environment and entry point of the real image. */
function containerfileSettings() {
  const lastStage = readFileSync(join(root, "Containerfile"), "utf8")
    .split(/^FROM /m)
    .at(-1);
  const all = (instruction) =>
    [...lastStage.matchAll(new RegExp(`^${instruction} (.*)`, "gm"))].map((match) => match[1]);
  return {
    User: all("USER")[0],
    Env: ["PATH=/usr/local/bin:/usr/bin:/bin", ...all("ENV")],
    Entrypoint: JSON.parse(all("ENTRYPOINT")[0]),
  };
}

/** Writes each image into `folder`, as NAME.tar. */
export async function assembleImages(folder) {
  const layers = join(folder, "layers");
  mkdirSync(layers, { recursive: true });

  /** A layer is made again unless it has a `key`, and that is the same as last time. */
  async function layer(name, key, layOut) {
    const [file, record, tree] = [`${name}.tar`, join(layers, `${name}.json`), join(layers, name)];
    const earlier = existsSync(record) && JSON.parse(readFileSync(record, "utf8"));
    if (key && earlier.key === key) return earlier;
    for (const path of [record, tree]) rmSync(path, { recursive: true, force: true });
    await layOut(tree);
    execFileSync("tar", ["--create", "--file", join(layers, file), "--owner=0", "--group=0", "--directory", tree, "."]);
    rmSync(tree, { recursive: true });
    const made = { key, file, digest: `sha256:${sha256(readFileSync(join(layers, file)))}` };
    writeFileSync(record, JSON.stringify(made));
    return made;
  }

  function image(name, config, parts) {
    const architecture = process.arch === "x64" ? "amd64" : process.arch;
    const rootfs = { type: "layers", diff_ids: parts.map(({ digest }) => digest) };
    const files = parts.map(({ file }) => file);
    const manifest = [{ Config: "config.json", RepoTags: [`localhost/${name}:test`], Layers: files }];
    writeFileSync(join(layers, "config.json"), JSON.stringify({ architecture, os: "linux", config, rootfs }));
    writeFileSync(join(layers, "manifest.json"), JSON.stringify(manifest));
    execFileSync("tar", ["--create", "--file", "image.tar", "manifest.json", "config.json", ...files], { cwd: layers });
    renameSync(join(layers, "image.tar"), join(folder, `${name}.tar`));
  }

  const inputs = ["package-lock.json", "scripts/image.js"].map((file) => readFileSync(join(root, file)));
  image("pause", { Entrypoint: ["/sleep", "infinity"] }, [
    await layer("sleep", undefined, (tree) => layOutProgram(tree, "/bin/sleep", "sleep")),
  ]);
  image("shell", { Env: ["PATH=/bin"], Entrypoint: ["/bin/sleep", "infinity"] }, [
    await layer("shell", undefined, (tree) => {
      for (const name of ["sh", "cat", "sleep", "stty"]) layOutProgram(tree, `/bin/${name}`, `bin/${name}`);
    }),
  ]);
  // The control plane of a virtual cluster, which pulls each program by its own name.
  const programs = ["etcd", "kube-apiserver", "kube-controller-manager"].map((name) => join(folder, "../bin", name));
  image("control-plane", { Env: ["PATH=/usr/local/bin"] }, [
    await layer("kubernetes", programs.map((file) => statSync(file).size).join(), (tree) => {
      for (const file of programs) layOutProgram(tree, file, join("usr/local/bin", basename(file)));
    }),
  ]);
  image("spokewise", containerfileSettings(), [
    await layer("dependencies", sha256(Buffer.concat(inputs)) + process.version, (tree) => {
      layOutProgram(tree, process.execPath, "usr/local/bin/node");
      return layOutDependencies(tree);
    }),
    await layer("product", undefined, layOutProduct),
  ]);
}
