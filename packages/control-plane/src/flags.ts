// Paths are relative to the cluster's private folder, where every program runs.

/** A unix socket, which keeps etcd from the machine's other users. etcd 3.4 wants its name to look like host:port. */
export const ETCD_SOCKET = "etcd:2379";
const PEER_URL = "unix://peer:2380";

export const FILES = {
  caCert: "ca.crt",
  caKey: "ca.key",
  servingCert: "apiserver.crt",
  servingKey: "apiserver.key",
  serviceAccountKey: "service-accounts.key",
} as const;

export const etcdFlags: readonly string[] = [
  "--data-dir=etcd",
  `--listen-client-urls=unix://${ETCD_SOCKET}`,
  `--advertise-client-urls=unix://${ETCD_SOCKET}`,
  `--listen-peer-urls=${PEER_URL}`,
  `--initial-advertise-peer-urls=${PEER_URL}`,
  `--initial-cluster=default=${PEER_URL}`,
  // The data is thrown away at the end, and the only member need not wait a second to elect itself.
  "--unsafe-no-fsync",
  "--heartbeat-interval=50",
  "--election-timeout=250",
];

export const apiServerFlags = (port: number): string[] => [
  `--etcd-servers=unix://${ETCD_SOCKET}`,
  "--bind-address=127.0.0.1",
  "--advertise-address=127.0.0.1",
  `--secure-port=${port}`,
  // The Endpoints of the "kubernetes" Service may not hold a loopback address.
  "--endpoint-reconciler-type=none",
  `--tls-cert-file=${FILES.servingCert}`,
  `--tls-private-key-file=${FILES.servingKey}`,
  `--client-ca-file=${FILES.caCert}`,
  "--authorization-mode=RBAC",
  "--enable-bootstrap-token-auth",
  "--service-account-issuer=https://kubernetes.default.svc",
  `--service-account-key-file=${FILES.serviceAccountKey}`,
  `--service-account-signing-key-file=${FILES.serviceAccountKey}`,
  "--service-cluster-ip-range=10.96.0.0/16",
  "--allow-privileged",
  "--enable-priority-and-fairness=false",
  "--profiling=false",
];

// No node lifecycle controller: with no kubelet to send heartbeats, it would evict every pod.
const CONTROLLERS = [
  "certificatesigningrequest-signing",
  "clusterrole-aggregation",
  "garbage-collector",
  "namespace",
  "resourcequota",
  "root-ca-certificate-publisher",
  "serviceaccount",
  "serviceaccount-token",
  "cronjob",
  "daemonset",
  "deployment",
  "job",
  "replicaset",
  "statefulset",
  "ttl-after-finished",
  // Admission puts finalizers on volumes and claims, and only these take them off.
  "persistentvolume-protection",
  "persistentvolumeclaim-protection",
];

export const controllerManagerFlags = (kubeconfig: string): string[] => [
  `--kubeconfig=${kubeconfig}`,
  `--controllers=${CONTROLLERS.map((name) => `${name}-controller`).join(",")}`,
  `--cluster-signing-cert-file=${FILES.caCert}`,
  `--cluster-signing-key-file=${FILES.caKey}`,
  `--root-ca-file=${FILES.caCert}`,
  `--service-account-private-key-file=${FILES.serviceAccountKey}`,
  "--leader-elect=false",
  "--secure-port=0",
  "--kube-api-qps=500",
  "--kube-api-burst=1000",
];
