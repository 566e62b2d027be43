import { defineAddon } from "spokewise";

const NAME = "preview";
const RBAC = "rbac.authorization.k8s.io";
const NETWORKING = "networking.k8s.io";

const RIGHTS = {
  // To see whether a host is taken.
  ClusterRole: [{ apiGroups: [NETWORKING], resources: ["ingresses"], verbs: ["list"] }],
  Role: [
    { apiGroups: [NETWORKING], resources: ["ingresses"], verbs: ["get", "create", "patch", "delete"] },
    { apiGroups: [""], resources: ["services"], verbs: ["get", "create", "patch", "delete"] },
    // To find the Deployment that owns the exposures.
    { apiGroups: [""], resources: ["pods"], verbs: ["get"] },
    { apiGroups: ["apps"], resources: ["replicasets", "deployments"], verbs: ["get"] },
  ],
};

export default defineAddon({
  name: NAME,
  version: "1.0.0",
  description: "Serves pages from a cluster, each under its own host name",
  namespace: NAME,
  signals: ["publish"],
  registration: { kubeClient: {} },
  values: {
    schema: {
      type: "object",
      properties: {
        domain: { type: "string", default: "example.com", description: "Hosts are under CLUSTER.DOMAIN" },
        image: { type: "string", default: "preview:dev", description: "Runs main.ts" },
      },
    },
  },
  examples: { staging: { description: "Hosts for internal review", values: { domain: "staging.example.com" } } },
  manifests: ({ cluster, namespace, values, hubKubeconfigSecret }) => [
    { apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } },
    { apiVersion: "v1", kind: "ServiceAccount", metadata: { name: NAME, namespace } },
    ...Object.entries(RIGHTS).flatMap(([kind, rules]) => {
      const metadata = { name: NAME, namespace: kind === "Role" ? namespace : undefined };
      const roleRef = { apiGroup: RBAC, kind, name: NAME };
      const subjects = [{ kind: "ServiceAccount", namespace, name: NAME }];
      return [
        { apiVersion: `${RBAC}/v1`, kind, metadata, rules },
        { apiVersion: `${RBAC}/v1`, kind: `${kind}Binding`, metadata, roleRef, subjects },
      ];
    }),
    {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: {
        name: NAME,
        namespace,
        annotations: { "spokewise.io/expose-domain": `${cluster.metadata.name}.${values.domain}` },
      },
      spec: {
        // The pages are in one pod's memory.
        strategy: { type: "Recreate" },
        selector: { matchLabels: { app: NAME } },
        template: {
          metadata: { labels: { app: NAME } },
          spec: {
            serviceAccountName: NAME,
            containers: [
              {
                name: NAME,
                image: values.image,
                volumeMounts: [{ name: "hub", mountPath: "/managed/hub-kubeconfig", readOnly: true }],
              },
            ],
            volumes: [{ name: "hub", secret: { secretName: hubKubeconfigSecret } }],
          },
        },
      },
    },
  ],
});
