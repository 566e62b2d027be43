// A machine inside the sandbox that has a container runtime and a network, and is no node yet.
import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { eventually } from "@spokewise/sandbox/eventually";
import { nodeSettings } from "./node-settings.js";
import { connect, NODE_SCRIPT, requireSandbox } from "./real-cluster.js";

export interface BareMachine {
  readonly address: string;
  readonly pods: string;
  /** Holds the files of `nodeSettings`. */
  readonly dir: string;
  /** Starts a shell command on the machine. */
  start(script: string): Started;
  stop(): Promise<void>;
}

export interface Started {
  /** Both streams, so far. */
  output(): string;
  exited: Promise<{ status: number | null; output: string }>;
}

/** Far from the networks of `startRealCluster`. */
const NETWORK = 200;

function follow(child: ChildProcessWithoutNullStreams): Started {
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk: Buffer) => (output += chunk.toString()));
  return { output: () => output, exited: once(child, "close").then(() => ({ status: child.exitCode, output })) };
}

export async function startBareMachine(name: string): Promise<BareMachine> {
  requireSandbox();
  const { address, pods } = await connect(name, NETWORK);
  const dir = mkdtempSync(join(tmpdir(), `${name}-`));
  for (const [file, text] of Object.entries(nodeSettings(dir, pods))) {
    mkdirSync(dirname(join(dir, file)), { recursive: true });
    writeFileSync(join(dir, file), text, { mode: 0o700 });
  }
  const isolate = ["unshare", "--mount", "--pid", "--uts", "--ipc", "--kill-child", "--mount-proc"];
  const holder = spawn("nsenter", [`--net=/run/netns/${name}`, ...isolate, "sh", NODE_SCRIPT, name], { cwd: dir });
  const boot = follow(holder);
  const booted = (): void => {
    if (!existsSync(join(dir, "booted"))) throw new Error(`The machine has not booted.\n${boot.output()}`);
  };
  await eventually(booted, { timeoutMs: 120_000 });

  // `unshare` itself stays outside the process namespace that it makes.
  const enter = [
    `--target=${holder.pid}`,
    "--mount",
    "--net",
    "--uts",
    "--ipc",
    `--pid=/proc/${holder.pid}/ns/pid_for_children`,
  ];
  return {
    address,
    pods,
    dir,
    start: (script) => follow(spawn("nsenter", [...enter, "sh", "-c", script])),
    async stop() {
      holder.kill("SIGKILL");
      await boot.exited;
    },
  };
}
