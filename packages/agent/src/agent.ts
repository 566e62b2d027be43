import { withRuntime, type Component, type ConnectionConfig } from "@spokewise/kube";
import { installSpoke } from "./install-spoke.js";
import { runWorkAgent } from "./work/work-agent.js";

export interface AgentOptions {
  spoke: ConnectionConfig;
  hub: ConnectionConfig;
  clusterName: string;
  agentId?: string;
  /** Applies the spoke's CRDs and namespaces first. */
  install?: boolean;
}

/** The parts of the agent process, for a supervisor to run. */
export function agentComponents(options: AgentOptions): Component[] {
  const work: Component = {
    name: "work",
    run({ signal, ready, ...context }) {
      const settings = { ...context, userAgent: "spokewise-agent" };
      return withRuntime(options.spoke, settings, async (spoke) => {
        if (options.install) await installSpoke(spoke, signal);
        await withRuntime(options.hub, settings, (hub) => runWorkAgent({ ...options, hub, spoke }, { signal, ready }));
      });
    },
  };
  return [work];
}
