import type { Command } from "commander";
import { LEADER_ELECTION, serviceCommand, STATE_DIR } from "../service-command.js";

export function hubCommand(): Command {
  return serviceCommand({
    name: "hub",
    description: "Run the hub's controllers",
    settings: {
      install: { type: "switch", default: false, description: "apply the hub's CRDs, roles and policies first" },
      "auto-accept": {
        type: "list",
        description: "accept new clusters without an administrator when these users or groups ask",
      },
      "state-dir": STATE_DIR,
      "leader-election": LEADER_ELECTION,
    },
    async components(values, { connection }) {
      const { hubComponents } = await import("@spokewise/hub");
      return hubComponents({
        connection,
        install: values.install,
        autoAccept: values["auto-accept"],
        leaderElection: values["leader-election"],
      });
    },
  });
}
