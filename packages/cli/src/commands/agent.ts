import type { Command } from "commander";
import { serviceCommand, STATE_DIR } from "../service-command.js";

const CLUSTER_NAME = {
  pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$",
  name: "at most 63 lower-case letters, digits and hyphens",
};

export function agentCommand(): Command {
  return serviceCommand({
    name: "agent",
    description: "Run a spoke's agent, which applies the hub's ManifestWorks and reports back",
    settings: {
      "cluster-name": {
        type: "text",
        placeholder: "name",
        required: true,
        format: CLUSTER_NAME,
        description: "this cluster's name on the hub",
      },
      "hub-kubeconfig": {
        type: "path",
        required: true,
        description: "credentials that the hub has issued to this cluster",
      },
      "agent-id": {
        type: "text",
        placeholder: "id",
        description: "tells this agent's records from another agent's on the same cluster",
      },
      install: { type: "switch", default: false, description: "apply the spoke's CRDs and namespaces first" },
      "state-dir": STATE_DIR,
    },
    async components(values, { connection }) {
      const [{ agentComponents }, { loadKubeconfig }] = await Promise.all([
        import("@spokewise/agent"),
        import("@spokewise/kube"),
      ]);
      return agentComponents({
        spoke: connection,
        hub: loadKubeconfig({ kubeconfig: values["hub-kubeconfig"] }),
        clusterName: values["cluster-name"],
        agentId: values["agent-id"],
        install: values.install,
      });
    },
  });
}
