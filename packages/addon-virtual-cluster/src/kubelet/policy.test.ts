import { expect, test } from "@jest/globals";
import { claimRefusal, podRefusal } from "./policy.js";

const pod = (spec = {}, container = {}) => ({ containers: [{ name: "app", image: "app", ...container }], ...spec });
const volume = (source) => pod({ volumes: [{ name: "data", ...source }] });
const secured = (securityContext) => pod({}, { securityContext });

test.each([
  ["spec.volumes[0].hostPath", volume({ hostPath: { path: "/srv" } })],
  ["spec.volumes[0].nfs", volume({ nfs: { server: "files.test", path: "/" } })],
  ["spec.volumes[0].csi", volume({ csi: { driver: "any" } })],
  ["spec.volumes[0].projected.sources[0].podCertificate", volume({ projected: { sources: [{ podCertificate: {} }] } })],
  ["spec.hostNetwork", pod({ hostNetwork: true })],
  ["spec.hostPID", pod({ hostPID: true })],
  ["spec.hostIPC", pod({ hostIPC: true })],
  ["spec.runtimeClassName", pod({ runtimeClassName: "other" })],
  ["spec.resourceClaims", pod({ resourceClaims: [{ name: "gpu" }] })],
  [
    "spec.containers[0].resources.limits.example.test/gpu",
    pod({}, { resources: { limits: { "example.test/gpu": 1 } } }),
  ],
  ["spec.somethingNew", pod({ somethingNew: true })],
  ["spec.constructor", pod({ constructor: true })],
  [
    "spec.securityContext.sysctls[0].name",
    pod({ securityContext: { sysctls: [{ name: "kernel.msgmax", value: "1" }] } }),
  ],
  ["spec.securityContext.seLinuxOptions", pod({ securityContext: { seLinuxOptions: { type: "spc_t" } } })],
  ["spec.containers[0].securityContext.privileged", secured({ privileged: true })],
  ["spec.containers[0].securityContext.procMount", secured({ procMount: "Unmasked" })],
  ["spec.containers[0].securityContext.capabilities.add[1]", secured({ capabilities: { add: ["KILL", "SYS_ADMIN"] } })],
  ["spec.containers[0].securityContext.seccompProfile.type", secured({ seccompProfile: { type: "Unconfined" } })],
  ["spec.containers[0].securityContext.appArmorProfile.type", secured({ appArmorProfile: { type: "Unconfined" } })],
  ["spec.containers[0].ports[0].hostPort", pod({}, { ports: [{ containerPort: 80, hostPort: 80 }] })],
  [
    "spec.containers[0].livenessProbe.httpGet.host",
    pod({}, { livenessProbe: { httpGet: { host: "other.test", port: 80 } } }),
  ],
  [
    "spec.containers[0].lifecycle.preStop.tcpSocket.host",
    pod({}, { lifecycle: { preStop: { tcpSocket: { host: "other.test" } } } }),
  ],
  [
    "spec.initContainers[0].securityContext.privileged",
    pod({ initContainers: secured({ privileged: true }).containers }),
  ],
])("a pod with %s is refused", (path, spec) => {
  expect(podRefusal(spec)).toContain(`does not allow ${path}. `);
});

test("an ordinary hardened pod is allowed", () => {
  const securityContext = { runAsNonRoot: true, seccompProfile: { type: "RuntimeDefault" } };
  const container = {
    securityContext: {
      ...securityContext,
      privileged: false,
      capabilities: { drop: ["ALL"], add: ["NET_BIND_SERVICE"] },
    },
    readinessProbe: { httpGet: { path: "/", port: 80 }, periodSeconds: 1 },
    lifecycle: { preStop: { sleep: { seconds: 3 } } },
  };
  expect(
    podRefusal(pod({ securityContext, hostNetwork: false, affinity: {}, priority: 0 }, container)),
  ).toBeUndefined();
});

test.each(["volumeName", "selector", "dataSource", "dataSourceRef"])("a claim with %s is refused", (field) => {
  expect(claimRefusal({ spec: { accessModes: [], [field]: {} } })).toContain(`spec.${field}`);
});
