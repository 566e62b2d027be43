// Runs Spokewise's commands, and other programs, as processes that can be killed and measured.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { freePort } from "../../dist/control-plane/port.js";
import { eventually } from "../../dist/sandbox/eventually.js";
import { root } from "../../scripts/run.js";

export const SPOKEWISE = join(root, "bin/spokewise.js");
const children = new Set();
process.on("exit", () => children.forEach((child) => child.kill("SIGKILL")));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(130));

/** Its output is appended to `log`. With `ipc`, it gets a message channel. */
export function startProgram(command, args, { log, ipc = false }) {
  const output = openSync(log, "a");
  const child = spawn(command, args, { stdio: ["ignore", output, output, ...(ipc ? ["ipc"] : [])] });
  closeSync(output);
  children.add(child);
  const ended = once(child, "exit").finally(() => children.delete(child));
  return {
    child,
    log,
    running: () => children.has(child),
    kill: () => (child.kill("SIGKILL"), ended),
    /** Linux only. The time includes that of the programs that it has run, such as helm. */
    usage() {
      const fields = readFileSync(`/proc/${child.pid}/stat`, "utf8")
        .replace(/^.*\) /s, "")
        .split(" ");
      const [, peakKiB] = /^VmHWM:\s*(\d+)/m.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"));
      const [user, system, childUser, childSystem] = fields.slice(11).map(Number);
      return { cpuSeconds: (user + system + childUser + childSystem) / 100, peakMiB: peakKiB / 1024 };
    },
  };
}

/** Starts `spokewise hub`, `agent` or `manager`. `ready()` waits for its readiness probe. */
export async function startService(args, { nodeFlags = [], ...options }) {
  const address = `127.0.0.1:${await freePort()}`;
  const program = startProgram(process.execPath, [...nodeFlags, SPOKEWISE, ...args, "--listen", address], options);
  async function probe() {
    if (program.running() && !(await fetch(`http://${address}/readyz`)).ok)
      throw new Error(`Not ready: see ${options.log}`);
  }
  async function ready() {
    await eventually(probe, { timeoutMs: 120_000 });
    if (!program.running())
      throw new Error(`spokewise ${args[0]} has exited:\n${readFileSync(options.log, "utf8").slice(-2000)}`);
    return program;
  }
  return { ...program, ready };
}
