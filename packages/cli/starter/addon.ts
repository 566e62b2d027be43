import { defineAddon } from "spokewise";

const name = "my-addon";
const labels = { "app.kubernetes.io/name": name };

export default defineAddon({
  name,
  // Operators can set values, node placement, image mirrors and a proxy with an AddOnDeploymentConfig.
  deploymentConfig: true,
  // This one schema gives `values` its type, its defaults and its checks.
  values: {
    schema: {
      type: "object",
      properties: {
        greeting: { type: "string", default: "Hello" },
        image: { type: "string", default: "busybox:1.37" },
        replicas: { type: "integer", minimum: 1, default: 1 },
      },
    },
  },
  manifests: ({ cluster, namespace, values }) => [
    {
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { name, namespace },
      data: { message: `${values.greeting}, ${cluster.metadata.name}!` },
    },
    {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: { name, namespace },
      spec: {
        replicas: values.replicas,
        selector: { matchLabels: labels },
        template: {
          metadata: { labels },
          spec: {
            automountServiceAccountToken: false,
            securityContext: { runAsNonRoot: true, runAsUser: 65534, seccompProfile: { type: "RuntimeDefault" } },
            containers: [
              {
                name: "agent",
                image: values.image,
                command: ["sh", "-c", "while cat /config/message; do echo; sleep 60; done"],
                securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ["ALL"] } },
                volumeMounts: [{ name: "config", mountPath: "/config" }],
              },
            ],
            volumes: [{ name: "config", configMap: { name } }],
          },
        },
      },
    },
  ],
});
