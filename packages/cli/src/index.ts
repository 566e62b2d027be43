// Command files import only commander and types at the top, and load the rest when they run, so `--help` is quick.
import { Command } from "commander";
import { acceptCommand } from "./commands/accept.js";
import { addonCommand } from "./commands/addon.js";
import { agentCommand } from "./commands/agent.js";
import { catalogCommand } from "./commands/catalog.js";
import { candidatesCommand, completionCommand } from "./commands/completion.js";
import { dashboardCommand } from "./commands/dashboard.js";
import { detachCommand } from "./commands/detach.js";
import { devCommand } from "./commands/dev.js";
import { diffCommand } from "./commands/diff.js";
import { envCommand } from "./commands/env.js";
import { explainCommand } from "./commands/explain.js";
import { getCommand } from "./commands/get.js";
import { hubCommand } from "./commands/hub.js";
import { initCommand } from "./commands/init.js";
import { joinCommand } from "./commands/join.js";
import { kubeconfigCommand } from "./commands/kubeconfig.js";
import { managerCommand } from "./commands/manager.js";
import { newCommand } from "./commands/new.js";
import { nodeCommand } from "./commands/node.js";
import { renderCommand } from "./commands/render.js";
import { rolloutCommand } from "./commands/rollout.js";
import { signalCommand } from "./commands/signal.js";
import { statusCommand } from "./commands/status.js";
import { tokenCommand } from "./commands/token.js";
import { tunnelCommand } from "./commands/tunnel.js";
import { uninstallCommand } from "./commands/uninstall.js";
import { vclusterCommand } from "./commands/vcluster.js";
import { packageManifest } from "./package-root.js";

/** Every command, not yet run. */
export function program(): Command {
  const root = new Command("spokewise")
    .description("Deliver addons from a hub to a fleet of Kubernetes clusters.")
    .version(packageManifest().version)
    .showHelpAfterError("Run with --help for usage.");
  const groups = {
    "Write an addon:": [newCommand(), renderCommand(), devCommand()],
    "Set up a fleet:": [
      initCommand(),
      joinCommand(),
      acceptCommand(),
      tokenCommand(),
      nodeCommand(),
      detachCommand(),
      uninstallCommand(),
    ],
    "See and steer the fleet:": [
      statusCommand(),
      getCommand(),
      explainCommand(),
      addonCommand(),
      dashboardCommand(),
      diffCommand(),
      rolloutCommand(),
      catalogCommand(),
      signalCommand(),
    ],
    "Reach a spoke:": [kubeconfigCommand(), tunnelCommand(), envCommand()],
    "Run a part of the fleet:": [hubCommand(), agentCommand(), managerCommand()],
    "Host tenants:": [vclusterCommand()],
    "Other:": [completionCommand()],
  };
  for (const [heading, commands] of Object.entries(groups)) {
    for (const command of commands) root.addCommand(command.copyInheritedSettings(root).helpGroup(heading));
  }
  return root.addCommand(candidatesCommand(root), { hidden: true }).commandsGroup("Other:").helpCommand(true);
}

const flushed = (stream: NodeJS.WriteStream): Promise<unknown> => new Promise((resolve) => stream.write("", resolve));

/** Runs the command line, and ends the process. */
export async function main(args: string[]): Promise<never> {
  // A reader that has seen enough, such as `head`, must not interrupt a clean-up.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  try {
    await program().parseAsync(args, { from: "user" });
  } catch (error) {
    const { SpokewiseError } = await import("@spokewise/api/error");
    const { printable } = await import("./terminal.js");
    // Our own errors say what to do. Anything else is a bug, and its stack is what helps.
    console.error(error instanceof SpokewiseError ? `error: ${printable(error.message)}` : error);
    process.exitCode ??= 1;
  }
  // An addon may have left timers or sockets open.
  await Promise.all([process.stdout, process.stderr].map(flushed));
  process.exit();
}
