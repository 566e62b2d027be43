// A user's driver. An environment is a file in LAB_FOLDER, and files beside it make the driver misbehave.
import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { EnvironmentDriver } from "spokewise/environments";

const folder = process.env.LAB_FOLDER ?? "";
const has = (name: string, suffix: string): boolean => existsSync(join(folder, `${name}.${suffix}`));

async function begin(verb: string, name: string, signal: AbortSignal): Promise<void> {
  appendFileSync(join(folder, `${name}.calls`), `${verb} `);
  if (has(name, `fail-${verb}`)) throw new Error(`The ${verb} broke.`);
  while (has(name, `hang-${verb}`)) await sleep(20, undefined, { signal });
}

export default {
  name: "folder",
  async deploy({ name, uid }, { signal }) {
    writeFileSync(join(folder, `${name}.lab`), uid);
    await begin("deploy", name, signal);
  },
  async destroy({ name }, { signal }) {
    await begin("destroy", name, signal);
    rmSync(join(folder, `${name}.lab`), { force: true });
  },
  async check({ name, template }) {
    if (has(name, "fail-check")) throw new Error("The check broke.");
    const names = (template.parameters?.nodes ?? []) as string[];
    return { exists: has(name, "lab"), nodes: names.map((node) => ({ name: node, ready: !has(name, "unready") })) };
  },
  list: async () =>
    readdirSync(folder)
      .filter((file) => file.endsWith(".lab"))
      .map((file) => ({ name: file.slice(0, -4), uid: readFileSync(join(folder, file), "utf8") })),
} satisfies EnvironmentDriver;
