// What the agent says in an assignment's status, and what it has to do next.
import { isDeleting, isDnsLabel, SpokewiseError } from "@spokewise/api/public";
import { isConditionTrue, type ConditionUpdate } from "@spokewise/kube/public";
import type { EnvironmentAssignment, EnvironmentNode } from "../kinds.js";
import { DEPLOYED, READY } from "../names.js";

const LONGEST_MESSAGE = 300;

/** It follows from what the hub stores, so a restarted agent goes on where the last one stopped. */
export function taskOf(assignment: EnvironmentAssignment): "destroy" | "reset" | "deploy" | "check" {
  if (isDeleting(assignment)) return "destroy";
  if (assignment.status?.resetPending) return "reset";
  return isConditionTrue(assignment, DEPLOYED) ? "check" : "deploy";
}

export const notDeployed = (reason: string, message: string): ConditionUpdate[] =>
  [DEPLOYED, READY].map((type) => ({ type, status: "False", reason, message }));

/** A driver's nodes as they are stored: in order, and with messages of a bounded length. */
export function tidyNodes(nodes: readonly EnvironmentNode[]): EnvironmentNode[] {
  const names = nodes.map(({ name }) => name);
  const bad = names.find((name, index) => !isDnsLabel(name) || names.indexOf(name) !== index);
  if (bad !== undefined) {
    const message = `The driver reported a node named "${bad}". Names must be unique, and of a-z, 0-9 and dashes.`;
    throw new SpokewiseError("NODE_INVALID", message);
  }
  return nodes
    .map(({ name, ready, adminOnly, exec, message }) => {
      const brief = message && [...message].slice(0, LONGEST_MESSAGE).join("");
      return { name, ready, adminOnly, exec, message: brief };
    })
    .map((node) => JSON.parse(JSON.stringify(node)) as EnvironmentNode)
    .sort((a, b) => a.name.localeCompare(b.name));
}

export function readinessOf(nodes: readonly EnvironmentNode[]): ConditionUpdate {
  if (nodes.length === 0) return { type: READY, status: "False", reason: "NoNodes", message: "It has no nodes." };
  const unready = nodes.filter(({ ready }) => !ready);
  const count = `${nodes.length - unready.length} of ${nodes.length} nodes ready.`;
  if (unready.length === 0) return { type: READY, status: "True", reason: "NodesReady", message: count };
  const causes = unready.slice(0, 3).map(({ name, message = "not ready" }) => `${name}: ${message}`);
  return { type: READY, status: "False", reason: "NodesNotReady", message: `${count} ${causes.join("; ")}` };
}
