import { defineAddon } from "spokewise";

const ON_HOST = { "addon.open-cluster-management.io/hosted-manifest-location": "hosting" };

export default defineAddon({
  name: "uptime",
  description: "Logs whether a cluster's API server can be reached.",
  hosted: true,
  manifests({ cluster, hostingCluster, namespace }) {
    const served = cluster.metadata.name;
    const address = hostingCluster
      ? cluster.spec?.managedClusterClientConfigs?.[0]?.url
      : "https://kubernetes.default.svc";
    if (!address) throw new Error("The ManagedCluster has no address in spec.managedClusterClientConfigs.");
    const { hostname, port } = new URL(address);
    const labels = { app: "uptime", cluster: served };
    return [
      // With no location, an object goes to the cluster that is served.
      {
        apiVersion: "v1",
        kind: "ConfigMap",
        metadata: { name: "uptime", namespace },
        data: { watchedFrom: (hostingCluster ?? cluster).metadata.name },
      },
      {
        apiVersion: "apps/v1",
        kind: "Deployment",
        // One host runs the agents of many clusters, so each needs a name of its own.
        metadata: { name: `uptime-${served}`, namespace, annotations: ON_HOST },
        spec: {
          selector: { matchLabels: labels },
          template: {
            metadata: { labels },
            spec: {
              containers: [
                {
                  name: "probe",
                  image: "busybox:1.37",
                  command: ["sh", "-c", 'while sleep 10; do nc -z -w 5 "$HOST" "$PORT" && echo up || echo down; done'],
                  env: [
                    { name: "HOST", value: hostname },
                    { name: "PORT", value: port || "443" },
                  ],
                },
              ],
            },
          },
        },
      },
    ];
  },
});
