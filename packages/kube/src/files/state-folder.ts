import { randomUUID } from "node:crypto";
import { chmod, mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { codeOf, messageOf, SpokewiseError } from "@spokewise/api";

/** A folder for what a process must remember, keys included. Only its owner can read it. */
export class StateFolder {
  private constructor(readonly dir: string) {}

  static async open(dir: string): Promise<StateFolder> {
    const folder = new StateFolder(dir);
    try {
      await mkdir(dir, { recursive: true, mode: 0o700 });
      // A pod's volume belongs to root, and is private to the pod anyway.
      await chmod(dir, 0o700).catch((error: unknown) => codeOf(error) === "EPERM" || Promise.reject(error as Error));
      const probe = `.probe-${randomUUID()}`;
      await folder.write(probe, "");
      await folder.remove(probe);
    } catch (cause) {
      const message = `Cannot use ${dir} as the state folder: ${messageOf(cause)}. Pass a folder that this user can write to as --state-dir.`;
      throw new SpokewiseError("STATE_FOLDER_UNUSABLE", message, { terminal: true, cause });
    }
    return folder;
  }

  path(name: string): string {
    return join(this.dir, name);
  }

  async read(name: string): Promise<string | undefined> {
    try {
      return await readFile(this.path(name), "utf8");
    } catch (error) {
      if (codeOf(error) !== "ENOENT") throw error;
      return undefined;
    }
  }

  /** A reader, or a crash, sees the old content or the new one and never a part. */
  async write(name: string, content: string): Promise<void> {
    const draft = this.path(`.${name}.${randomUUID()}`);
    await writeFile(draft, content, { mode: 0o600, flush: true });
    await rename(draft, this.path(name));
  }

  remove(name: string): Promise<void> {
    return rm(this.path(name), { force: true });
  }
}
