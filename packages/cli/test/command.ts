import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { afterAll, expect } from "@jest/globals";
import { eventually } from "@spokewise/sandbox";

const BIN = fileURLToPath(new URL("../../../bin/spokewise.js", import.meta.url));
const children = new Set();
afterAll(() => children.forEach((child) => child.kill("SIGKILL")));

/** Runs the built command as a user would, with no kubeconfig or settings from the machine. */
export function spokewise(args, { env, cwd } = {}) {
  const own = Object.entries(process.env).filter(([name]) => !name.startsWith("SPOKEWISE_"));
  const child = spawn(process.execPath, [BIN, ...args], {
    cwd,
    env: { ...Object.fromEntries(own), KUBECONFIG: "absent", ...env },
  });
  children.add(child);
  const seen = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) child[stream].on("data", (chunk) => (seen[stream] += chunk));
  return {
    child,
    seen,
    exited: once(child, "close").then(([status]) => ({ status, ...seen })),
    prints: (pattern) =>
      eventually(
        () => {
          expect(seen.stdout + seen.stderr).toMatch(pattern);
          return pattern.exec(seen.stdout + seen.stderr);
        },
        { timeoutMs: 90_000 },
      ),
  };
}
