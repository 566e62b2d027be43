import type { CustomResourceDefinition } from "@spokewise/api";
import { startCluster, type ClusterOptions, type LocalCluster } from "@spokewise/control-plane";
import {
  closeRuntime,
  createLogger,
  createRuntime,
  installCrds,
  loadKubeconfig,
  type ConnectionConfig,
  type Logger,
  type LogLevel,
  type Runtime,
} from "@spokewise/kube";

/** A local cluster with an administrator's client and caches. */
export interface ConnectedCluster extends LocalCluster, Runtime {
  readonly connection: ConnectionConfig;
}

export interface ConnectedClusterOptions extends ClusterOptions {
  /** Installed before the controller manager starts, so that its garbage collector knows them at once. */
  crds?: readonly CustomResourceDefinition[];
  logger?: Logger;
}

/** Silent, unless `SPOKEWISE_LOG_LEVEL` asks for logs while a test is being debugged. */
export const quietLogger = (): Logger =>
  createLogger((process.env.SPOKEWISE_LOG_LEVEL as LogLevel | undefined) ?? "silent");

/** Starts one local cluster, on which nothing of Spokewise runs yet. */
export async function startConnectedCluster(options: ConnectedClusterOptions): Promise<ConnectedCluster> {
  const { name, crds = [], controllers = true, logger = quietLogger(), signal } = options;
  const cluster = await startCluster({ ...options, controllers: false });
  const connection = loadKubeconfig({ kubeconfig: cluster.kubeconfig });
  const runtime = createRuntime(connection, { logger: logger.child({ cluster: name }) });
  const stop = (): Promise<void> => {
    closeRuntime(runtime);
    return cluster.stop();
  };
  try {
    if (crds.length > 0) await installCrds(runtime, crds, signal);
    if (controllers) await cluster.startControllers();
  } catch (error) {
    await stop();
    throw error;
  }
  return { ...cluster, ...runtime, connection, stop };
}
