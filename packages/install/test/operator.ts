import { expect } from "@jest/globals";
import { spokewise } from "../../cli/test/command.js";

/** Runs the built command on a cluster, and expects it to succeed. */
export async function command(cluster, ...args) {
  const result = await spokewise([...args, "--kubeconfig", cluster.kubeconfig]).exited;
  expect(result).toMatchObject({ status: 0, stderr: expect.not.stringContaining("error:") });
  return result;
}

/** The arguments of a printed join command, with the cluster's name filled in. */
export const joinArguments = (printed, name) => printed.trim().split(" ").slice(1, -1).concat(name);

/** Carries out a plan in this process, which is much quicker. Returns its result and what it reported. */
export async function perform(cluster, plan, options, { wait = false, timeoutMs = 30_000 } = {}) {
  const lines = [];
  const planned = await plan({ ...cluster, report: (line) => lines.push(line), wait, timeoutMs }, options);
  return { result: await planned.run(), said: lines.join("\n") };
}

export const refuses = (promise, code, message = /./) =>
  expect(promise).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
