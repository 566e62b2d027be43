import { SpokewiseError } from "@spokewise/api";
import type { ProgramName } from "./catalog.js";
import { cacheFolder, findProgram } from "./locate.js";

export interface EnsureOptions {
  onProgress?: (line: string) => void;
  signal?: AbortSignal;
  env?: NodeJS.ProcessEnv;
}

/** The path of each program. */
export async function ensurePrograms<Name extends ProgramName>(
  names: readonly Name[],
  { env = process.env }: EnsureOptions = {},
): Promise<Record<Name, string>> {
  const paths = names.map((name) => {
    const path = findProgram(name, env);
    if (path) return [name, path];
    throw new SpokewiseError(
      "PROGRAM_MISSING",
      `Cannot find ${name}. Put it in KUBEBUILDER_ASSETS, ${cacheFolder(env)} or PATH.`,
    );
  });
  return Promise.resolve(Object.fromEntries(paths) as Record<Name, string>);
}
