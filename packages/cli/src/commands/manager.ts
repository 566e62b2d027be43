import type { Command } from "commander";
import { LEADER_ELECTION, serviceCommand } from "../service-command.js";

export function managerCommand(): Command {
  return serviceCommand({
    name: "manager",
    description: "Run addons on a hub: render them for each cluster that enables them, and report their health",
    settings: {
      "leader-election": LEADER_ELECTION,
      "render-timeout": { type: "duration", default: "30s", description: "how long one cluster's render may take" },
    },
    async components(values, { connection, args }) {
      const [{ managerComponent }, { loadAddonFiles }] = await Promise.all([
        import("@spokewise/addon"),
        import("../addon-file.js"),
      ]);
      const settings = {
        leaderElection: values["leader-election"],
        renderTimeoutSeconds: values["render-timeout"] / 1000,
      };
      return [managerComponent({ connection, addons: await loadAddonFiles(args), ...settings })];
    },
  }).argument("<addon-file...>", "modules whose default export is an addon or a list of them");
}
