import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";

/** The network between one process and one API server. Its kubeconfig leads through it. */
export async function startWire(cluster, name) {
  const links = new Set();
  const server = createServer((near) => {
    const link = [near, connect(Number(new URL(cluster.server).port), "127.0.0.1")];
    links.add(link);
    for (const [from, to] of [link, link.toReversed()]) {
      from
        .setNoDelay()
        .on("error", () => {})
        .pipe(to);
      from.on("close", () => links.delete(link) && to.destroy());
    }
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const kubeconfig = join(cluster.dir, `${name}.kubeconfig`);
  const through = `https://127.0.0.1:${server.address().port}`;
  writeFileSync(kubeconfig, readFileSync(cluster.kubeconfig, "utf8").replace(cluster.server, through), { mode: 0o600 });

  return {
    name: `${name} to ${cluster.name}`,
    kubeconfig,
    cut() {
      for (const socket of [...links].flat()) socket.destroy();
    },
    /** As when a firewall forgets them: the open connections swallow all that is sent, for good. New ones work. */
    stall() {
      for (const socket of [...links].flat()) socket.unpipe().resume().unref();
      links.clear();
    },
  };
}
