import { randomUUID } from "node:crypto";
import { chmod, mkdir, rename, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { codeOf, messageOf, SpokewiseError } from "@spokewise/api";

const STICKY = 0o1000;

async function makePrivate(dir: string): Promise<void> {
  await mkdir(dir, { recursive: true, mode: 0o700 });
  // Closing /tmp, as root could, would break the whole machine.
  if ((await stat(dir)).mode & STICKY) throw new Error("all users share it");
  // A pod's volume belongs to root, and is private to the pod anyway.
  await chmod(dir, 0o700).catch((error: unknown) => codeOf(error) === "EPERM" || Promise.reject(error as Error));
}

/**
 * Writes a file into a process's state folder, and makes both readable by their owner alone.
 * A reader, or a crash, sees the old content or the new one and never a part.
 */
export async function writeStateFile(dir: string, name: string, content: string): Promise<void> {
  try {
    await makePrivate(dir);
    const draft = join(dir, `.${name}.${randomUUID()}`);
    await writeFile(draft, content, { mode: 0o600, flush: true });
    await rename(draft, join(dir, name));
  } catch (cause) {
    const message = `Cannot use ${dir} as the state folder: ${messageOf(cause)}. Give --state-dir a folder of this process's own, which this user can write to.`;
    throw new SpokewiseError("STATE_FOLDER_UNUSABLE", message, { terminal: true, cause });
  }
}
