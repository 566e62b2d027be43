import { connectToHub, keepLease } from "spokewise/agent";
import { ConfigMap, Namespace } from "spokewise/api";
import {
  closeRuntime,
  createRuntime,
  keysOf,
  loadKubeconfig,
  runControllers,
  type Controller,
  type Logger,
} from "spokewise/kube";

/** In a pod, all of these find their values by themselves. */
export interface ReporterOptions {
  hubKubeconfig?: string;
  kubeconfig?: string;
  namespace?: string;
  logger?: Logger;
}

/** Keeps the names of this cluster's namespaces in a ConfigMap on the hub, until `signal` aborts. */
export async function runReporter(signal: AbortSignal, options: ReporterOptions = {}): Promise<void> {
  const { hubKubeconfig, kubeconfig, namespace, logger } = options;
  const hub = connectToHub({ kubeconfig: hubKubeconfig, logger });
  const spoke = createRuntime(loadKubeconfig({ kubeconfig }), { logger });
  const namespaces = spoke.informers.of(Namespace, { metadataOnly: true });
  let reported = false;

  const report: Controller = {
    name: "report",
    keys$: keysOf(namespaces, () => "report"),
    async reconcile(_key, { signal }) {
      const names = namespaces.list().map(({ metadata }) => metadata.name);
      const metadata = { namespace: hub.clusterName, name: "reporter" };
      reported = false;
      await hub.client.apply(ConfigMap, { metadata, data: { namespaces: names.sort().join("\n") } }, { signal });
      reported = true;
    },
  };

  try {
    await spoke.informers.start(signal);
    await Promise.all([
      runControllers(spoke, [report], signal),
      // The addon is available only while its reports get through.
      keepLease({ addon: "reporter", checks: [() => reported], kubeconfig, namespace, logger, signal }),
    ]);
  } finally {
    hub.close();
    closeRuntime(spoke);
  }
}
