import { channel } from "node:diagnostics_channel";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { codeOf, messageOf, SpokewiseError } from "@spokewise/api";

/** The diagnostics channel on which each new renderer publishes the absolute path of its source. */
export const SOURCE_CHANNEL = "spokewise:addon-source";

/** A path, which starts at the working directory, or a file URL such as `new URL("chart", import.meta.url)`. */
export type Source = string | URL;

/** File contents by relative path, with `/` between the parts. */
export type Files = ReadonlyMap<string, Buffer>;

export interface Snapshot {
  path: string;
  isFolder: boolean;
  /** Where the names in `files` start. */
  folder: string;
  files: Files;
}

export const invalidSource = (message: string, cause?: unknown): SpokewiseError =>
  new SpokewiseError("SOURCE_INVALID", message, { terminal: true, cause });

function pathOf(source: Source): string {
  const text = String(source);
  if (text.startsWith("file:")) return resolve(fileURLToPath(text));
  if (!text || /^[a-z][a-z0-9+]+:\/\//i.test(text)) {
    throw invalidSource("A source must be a path or a file URL. Download a remote chart first, with `helm pull`.");
  }
  return resolve(text);
}

export interface Selection {
  /** Whether to leave out a file or folder of this name. */
  skip(name: string): boolean;
  /** Whether to read a file of this name; all by default. */
  take?(name: string): boolean;
}

function* walk(folder: string, prefix: string, selection: Selection): Generator<[string, Buffer]> {
  for (const name of readdirSync(folder).sort()) {
    if (selection.skip(name)) continue;
    const path = join(folder, name);
    const stats = statSync(path);
    if (stats.isDirectory()) yield* walk(path, `${prefix}${name}/`, selection);
    else if (stats.isFile() && (selection.take?.(name) ?? true)) yield [prefix + name, readFileSync(path)];
  }
}

/** Reads a file or folder once, so that every cluster is rendered from the same bytes whatever happens on disk. */
export function readSource(source: Source, role: string, selection: Selection): Snapshot {
  const path = pathOf(source);
  channel(SOURCE_CHANNEL).publish(path);
  try {
    return statSync(path).isDirectory()
      ? { path, isFolder: true, folder: path, files: new Map(walk(path, "", selection)) }
      : { path, isFolder: false, folder: dirname(path), files: new Map([[basename(path), readFileSync(path)]]) };
  } catch (cause) {
    const problem =
      codeOf(cause) === "ENOENT" && (cause as { path?: string }).path === path
        ? 'it does not exist. To name a path beside the addon\'s file, write new URL("name", import.meta.url)'
        : messageOf(cause);
    throw new SpokewiseError("FILE_UNREADABLE", `Cannot read the ${role} ${path}: ${problem}.`, { cause });
  }
}

/** Editors' swap files and backups, and the bookkeeping of git and of mounted ConfigMaps. */
export const isHidden = (name: string): boolean => /^[.#]|~$/.test(name);

/** Rendering nothing would remove the addon from every cluster, which a wrong path must not do. */
export function requireFiles({ path, files }: Snapshot, wanted: string): void {
  if ([...files.values()].some(({ length }) => length > 0)) return;
  throw invalidSource(`${path} has no ${wanted}, or only empty ones. Check the path.`);
}
