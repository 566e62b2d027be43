// One API server that is both the hub and every spoke. Each agent keeps its credentials in a namespace of its own.
import { expect } from "@jest/globals";
import { agentComponents } from "@spokewise/agent";
import { ManagedCluster, Namespace } from "@spokewise/api";
import { hubComponents } from "@spokewise/hub";
import { createLogger, findCondition, Supervisor } from "@spokewise/kube";
import { eventually, quietLogger, startConnectedCluster } from "@spokewise/sandbox";
import { installSpoke } from "../src/install-spoke.js";

export async function startHubAndSpoke(options = {}) {
  const server = await startConnectedCluster({ name: "hub", controllers: false, ...options });
  const hub = new Supervisor({ logger: quietLogger() });
  const running = [hub];
  hub.run(...hubComponents({ connection: server.connection, install: true, leaderElection: false }));
  await Promise.all([hub.whenReady(), installSpoke(server, "default", new AbortController().signal)]);
  await server.startControllers();

  return {
    ...server,
    /** Runs an agent, or the components of it that `parts` names. */
    async startAgent(clusterName, { parts = ["credentials", "heartbeat"], ...settings }) {
      const namespace = `agent-${clusterName}`;
      await server.client.apply(Namespace, { metadata: { name: namespace } });
      const logs = [];
      const logger = createLogger("info", { write: (line) => void logs.push(JSON.parse(line)) });
      const components = agentComponents({ spoke: server.connection, clusterName, namespace, ...settings });
      const supervisor = new Supervisor({ logger }).run(...components.filter(({ name }) => parts.includes(name)));
      running.push(supervisor);
      const logged = (text) => logs.filter(({ msg, err }) => `${msg} ${err?.message}`.includes(text));
      return { logs, logged, ready: () => supervisor.whenReady(), stop: () => supervisor.stop() };
    },
    becomes: (name, type, want, timeoutMs?) =>
      eventually(
        async () => expect(findCondition(await server.client.get(ManagedCluster, { name }), type)).toMatchObject(want),
        { timeoutMs },
      ),
    async stop() {
      await Promise.all(running.map((supervisor) => supervisor.stop()));
      await server.stop();
    },
  };
}
