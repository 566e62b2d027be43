import type { Command } from "commander";
import { LEADER_ELECTION, serviceCommand, STATE_DIR } from "../service-command.js";

export function hubCommand(): Command {
  return serviceCommand({
    name: "hub",
    description: "Run the hub's controllers",
    settings: {
      install: { type: "switch", default: false, description: "apply the hub's CRDs, roles and policies first" },
      "state-dir": STATE_DIR,
      "leader-election": LEADER_ELECTION,
    },
    async components(values, { connection }) {
      const { hubComponents } = await import("@spokewise/hub");
      return hubComponents({ connection, install: values.install, leaderElection: values["leader-election"] });
    },
  });
}
