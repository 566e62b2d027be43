// Starts the hub or the agent of Spokewise, or of OCM with its request limits lifted. Each gives its processes.
import { join } from "node:path";
import { hubCrds, spokeCrds } from "../dist/api/crds.js";
import { AGENT_NAMESPACE, Namespace } from "../dist/api/index.js";
import { freePort } from "../dist/control-plane/port.js";
import { installCrds } from "../dist/kube/index.js";
import { startProgram, startService } from "../test/support/processes.js";

export async function runSpokewise(cluster, args) {
  const log = join(cluster.dir, `${args[0]}.log`);
  return (await startService([...args, "--kubeconfig", cluster.kubeconfig], { log })).ready();
}

export const spokewise = {
  name: "Spokewise",
  hub: async (hub) => [await runSpokewise(hub, ["hub", "--install"])],
  agent: async (hub, spoke) => [
    await runSpokewise(spoke, ["agent", "--install", "--cluster-name", spoke.name, "--hub-kubeconfig", hub.kubeconfig]),
  ],
};

const unthrottled = (prefix = "") => [`--${prefix}kube-api-qps=10000`, `--${prefix}kube-api-burst=20000`];

/** `folder` holds OCM's programs. They run on our CRDs, without OCM's webhooks. */
export function ocm(folder) {
  async function run(cluster, program, verb, ...flags) {
    const place = [
      `--kubeconfig=${cluster.kubeconfig}`,
      "--namespace=default",
      `--listen=127.0.0.1:${await freePort()}`,
    ];
    const args = [verb, ...place, "--disable-leader-election", ...unthrottled(), ...flags];
    return startProgram(join(folder, program), args, { log: join(cluster.dir, `${program}.log`) });
  }
  return {
    name: "OCM",
    async hub(hub) {
      await installCrds(hub, hubCrds());
      return Promise.all([
        run(hub, "registration", "controller"),
        run(hub, "placement", "controller"),
        run(hub, "addon", "manager"),
      ]);
    },
    async agent(hub, spoke) {
      await installCrds(spoke, spokeCrds());
      await spoke.client.create(Namespace, { metadata: { name: AGENT_NAMESPACE } });
      const source = [`--spoke-cluster-name=${spoke.name}`, `--workload-source-config=${hub.kubeconfig}`];
      return [await run(spoke, "work", "agent", "--agent-id=bench", ...source, ...unthrottled("hub-"))];
    },
  };
}
