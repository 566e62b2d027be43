import { Deployment, Secret } from "@spokewise/api/public";
import { encodeData, type PodSpec } from "../kinds.js";
import { httpsUrl, safeName } from "../names.js";
import { attemptAll, ensure, type ResourceEnsurer, type TenantConfig } from "./ensurer.js";
import { k3sContainer, workloadOf } from "./pods.js";

/** How k3s workers join their tenant's server. */
export interface VirtualAgentOptions {
  /** Where the k3s server listens on port 443. */
  serverIP: string;
  /** With which workers join it. */
  token: string;
}

const CONFIG_DIR = "/opt/rancher/k3s";
const SCRATCH = ["/run", "/var/run", "/var/lib/cni", "/var/lib/kubelet", "/var/lib/rancher/k3s", "/var/log"];

/** The worker side of a virtual-mode cluster: k3s agents, as privileged pods. */
export class VirtualAgent implements ResourceEnsurer {
  /** Of its Deployment. */
  readonly name: string;
  readonly #config: TenantConfig;
  readonly #options: VirtualAgentOptions;

  constructor(config: TenantConfig, options: VirtualAgentOptions) {
    this.name = safeName(config.cluster.metadata.name, "agent");
    this.#config = config;
    this.#options = options;
  }

  ensureResources(): Promise<void> {
    const [config, { serverIP, token }] = [this.#config, this.#options];
    const { metadata, spec } = config.cluster;
    const settings = {
      server: httpsUrl(serverIP, 443),
      token,
      "with-node-id": true,
      ...(spec.limits?.pods !== undefined && { "kubelet-arg": [`max-pods=${spec.limits.pods}`] }),
    };
    const data = encodeData({ "config.yaml": JSON.stringify(settings, undefined, 2) });
    const secretName = safeName(metadata.name, "agent-config");
    const workload = workloadOf(config, "agent", data, this.#pod(secretName));
    const secret = ensure(config, Secret, secretName, { data });
    // After the Secret, or a new pod could start on the old one.
    const deployment = secret.then(() =>
      ensure(config, Deployment, this.name, { spec: { replicas: spec.workers ?? 1, ...workload } }),
    );
    return attemptAll([secret, deployment]);
  }

  #pod(secretName: string): PodSpec {
    const { limits: { cpu, memory, storage } = {}, workerArgs = [], workerEnv } = this.#config.cluster.spec;
    const limits = Object.entries({ cpu, memory, "ephemeral-storage": storage }).flatMap(([name, amount]) =>
      amount === undefined ? [] : [[name, String(amount)] as const],
    );
    const scratch = SCRATCH.map((mountPath) => ({ name: mountPath.slice(1).replaceAll("/", "-"), mountPath }));
    return {
      containers: [
        {
          ...k3sContainer(this.#config, "agent"),
          command: ["/bin/k3s"],
          args: ["agent", "--config", `${CONFIG_DIR}/config.yaml`, ...workerArgs],
          env: workerEnv,
          readinessProbe: { tcpSocket: { port: 10_250 }, periodSeconds: 5 },
          resources: { limits: Object.fromEntries(limits) },
          securityContext: { privileged: true },
          volumeMounts: [{ name: "config", mountPath: CONFIG_DIR, readOnly: true }, ...scratch],
        },
      ],
      volumes: [{ name: "config", secret: { secretName } }, ...scratch.map(({ name }) => ({ name, emptyDir: {} }))],
    };
  }
}
