// Asks the built PortAllocator for a port for each owner that it is sent, and answers with the ports.
import { PortAllocator } from "../../../dist/addon/agent/public.js";
import { KubeClient, loadKubeconfig } from "../../../dist/kube/public.js";

const [kubeconfig, range] = process.argv.slice(2);
const client = new KubeClient(loadKubeconfig({ kubeconfig }));
const allocator = new PortAllocator({ client, name: "race", namespace: "default", pools: { web: range } });

process.once("message", async (owners) => {
  const ports = {};
  // A few at a time, so that the processes take many turns.
  for (let next = owners.splice(0, 4); next.length > 0; next = owners.splice(0, 4)) {
    await Promise.all(next.map(async (owner) => (ports[owner] = await allocator.allocate("web", owner))));
  }
  process.send(ports, () => process.disconnect());
});
process.send("ready");
