import { Command } from "commander";
import { carryOut, numberFrom, serviceTypeOption, withCommonOptions, withImageOptions } from "../install-command.js";
import { serviceCommand } from "../service-command.js";
import { COMMON_SETTINGS, LEADER_ELECTION } from "../service.js";
import type { ForwardFlags } from "../tunnel/reach.js";
import { withCallerOptions } from "./kubeconfig.js";

function installCommand(): Command {
  const command = new Command("install")
    .description("Install or upgrade the tunnel on a hub")
    .option("--url <url>", "where spokes and users reach its server, as https://HOST:PORT; by default as installed")
    .addOption(serviceTypeOption())
    .option("--replicas <n>", "how many servers to run; by default as installed, or 2", numberFrom(1, 9));
  withCommonOptions(withImageOptions(command), "its pods on the hub are ready");
  return command.action((flags: { imagePullSecret?: string[] }) =>
    carryOut(command, ({ planTunnelInstall }, session) =>
      planTunnelInstall(session, { ...flags, imagePullSecrets: flags.imagePullSecret }),
    ),
  );
}

function uninstallCommand(): Command {
  const command = new Command("uninstall").description("Remove the tunnel from the hub and from every cluster");
  withCommonOptions(command, "everything on the hub has gone");
  return command.action(() => carryOut(command, ({ planTunnelUninstall }, session) => planTunnelUninstall(session)));
}

const forwardCommand = (): Command =>
  withCallerOptions(new Command("forward"))
    .description("Make a service on a cluster's allowlist a port of this machine, and print its address")
    .argument("<service>", "the service's name on the allowlist")
    .option("--port <n>", "port on 127.0.0.1; by default a free one", numberFrom(0, 65_535))
    .action(async (cluster: string, service: string, flags: ForwardFlags) =>
      (await import("../tunnel/reach.js")).forward(cluster, service, flags),
    );

const serverCommand = (): Command =>
  serviceCommand({
    name: "server",
    description: "Run the hub's end, which agents and callers connect to",
    settings: { serve: { type: "address", default: ":8443", description: "serve the tunnel here, over TLS" } },
    async components({ serve: listen }, { connection }) {
      const [{ runTunnelServer }, { withRuntime }] = await Promise.all([
        import("@spokewise/addon-tunnel/server/server"),
        import("@spokewise/kube"),
      ]);
      return [
        {
          name: "tunnel-server",
          run: ({ signal, ready: onReady, ...context }) =>
            withRuntime(connection, { ...context, userAgent: "spokewise-tunnel" }, (hub) =>
              runTunnelServer(hub, { listen, signal, onReady }),
            ),
        },
      ];
    },
  });

const managerCommand = (): Command =>
  serviceCommand({
    name: "manager",
    description: "Run the manager of the addon, which delivers the agent and approves its certificates",
    settings: {
      "agent-image": { type: "text", placeholder: "name", required: true, description: "image of the spokes' agents" },
      "leader-election": LEADER_ELECTION,
    },
    async components({ "agent-image": image, "leader-election": leaderElection }, { connection }) {
      const [{ tunnelAddon }, { managerComponent }] = await Promise.all([
        import("@spokewise/addon-tunnel/addon"),
        import("@spokewise/addon"),
      ]);
      return [managerComponent({ connection, addons: [tunnelAddon(image)], leaderElection })];
    },
  });

const agentCommand = (): Command =>
  serviceCommand({
    name: "agent",
    description: "Run a spoke's end, which dials out to the hub",
    settings: {
      "hub-kubeconfig": { type: "path", description: "the addon's credentials, if they are not mounted in a pod" },
      kubernetes: { type: "switch", default: true, description: "let the hub reach this cluster's API server" },
      service: { type: "list", placeholder: "name=host:port", description: "let the hub reach this TCP service" },
      namespace: { type: "text", placeholder: "name", description: "where the addon's Lease is; by default the pod's" },
      kubeconfig: COMMON_SETTINGS.kubeconfig,
      context: COMMON_SETTINGS.context,
    },
    async components({ "hub-kubeconfig": hubKubeconfig, service = [], kubernetes, namespace, kubeconfig, context }) {
      const [{ runTunnelAgent }, { parseServices }] = await Promise.all([
        import("@spokewise/addon-tunnel/agent/agent"),
        import("@spokewise/addon-tunnel/agent/services"),
      ]);
      const options = { hubKubeconfig, kubeconfig, context, namespace, kubernetes, services: parseServices(service) };
      return [
        {
          name: "tunnel-agent",
          run({ ready, ...surroundings }) {
            // Nothing calls the agent, so it is ready at once. Its Lease says whether it has a link.
            ready();
            return runTunnelAgent({ ...options, ...surroundings });
          },
        },
      ];
    },
  });

export function tunnelCommand(): Command {
  const root = new Command("tunnel").description(
    "Install and run the tunnel, through which the hub reaches spokes behind NAT",
  );
  const commands = [installCommand, uninstallCommand, forwardCommand, serverCommand, managerCommand, agentCommand];
  for (const command of commands) root.addCommand(command());
  return root;
}
