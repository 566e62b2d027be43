// What follows from an addon's `signals`. RBAC can tell objects apart only by name, which is why all the signals of one
// agent share one object.
import { AddOnSignalQueue, allow, isRecord, READ_VERBS, type PolicyRule } from "@spokewise/api";
import type { AgentAddon } from "../agent-addon.js";
import type { HubPermission } from "../registration/declaration.js";
import { granting } from "../registration/rules.js";

type Declared = Pick<AgentAddon, "name" | "signals">;

const { group, plural } = AddOnSignalQueue;

const isPortName = (port: unknown): boolean => typeof port === "string" && /^\w[\w.-]{0,62}$/.test(port);

export function signalsProblem({ signals = [], registration }: Record<string, unknown>): string | undefined {
  if (!Array.isArray(signals) || !signals.every(isPortName)) {
    return '`signals` must be a list of ports such as "refresh", each of up to 63 letters, digits, dots, dashes and underscores';
  }
  const connects = typeof registration === "function" || (isRecord(registration) && registration.kubeClient);
  if (signals.length === 0 || connects) return undefined;
  return "its agent needs hub credentials to get `signals`. Add `registration: { kubeClient: {} }`";
}

/** The agent reads its own queue and reports in its status. It cannot send. */
export function signalPermissions({ name, signals }: Declared): HubPermission[] {
  if (!signals?.length) return [];
  return [
    { rules: [allow(group, [plural], READ_VERBS, [name]), allow(group, [`${plural}/status`], ["patch"], [name])] },
  ];
}

/** What a manager needs to keep an addon's queues, to send, and to grant the agent its part. */
export function signalRules(addon: Declared): PolicyRule[] {
  if (!addon.signals?.length) return [];
  return [
    allow(group, [plural], ["create"]),
    allow(group, [plural], ["patch", "delete"], [addon.name]),
    ...signalPermissions(addon).flatMap(granting),
  ];
}
