import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync, statSync } from "node:fs";
import { createServer } from "node:net";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { createCsr, parseCertificate } from "@spokewise/kube/certificates";
import { eventually } from "@spokewise/sandbox/eventually";
import { ensurePrograms, startCluster } from "../src/index.js";

let cluster;
let programs;

beforeAll(async () => {
  programs = await ensurePrograms(["kubectl"]);
  const controllerManagerFlags = ["--cluster-signing-duration=1h"];
  cluster = await startCluster({ name: "local", controllers: false, controllerManagerFlags });
});
afterAll(() => cluster?.stop());

async function kubectl(line, { kubeconfig = cluster.kubeconfig, input = undefined } = {}) {
  const flags = [`--kubeconfig=${kubeconfig}`, `--cache-dir=${cluster.dir}/kubectl`];
  const running = promisify(execFile)(programs.kubectl, [...flags, ...line.split(" ")]);
  running.child.stdin.end(input && JSON.stringify(input));
  return (await running).stdout.trim();
}

test("only its owner can read the cluster's folder and kubeconfig", () => {
  expect([cluster.dir, cluster.kubeconfig].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
});

test("a user arrives with their name and groups as written, and RBAC gives them nothing", async () => {
  const kubeconfig = await cluster.kubeconfigFor({ user: "Doe, J+O=system:masters", groups: ["a,b", "c"] });
  expect(JSON.parse(await kubectl("auth whoami -o json", { kubeconfig })).status.userInfo).toMatchObject({
    username: "Doe, J+O=system:masters",
    groups: ["a,b", "c", "system:authenticated"],
  });
  await expect(kubectl("get secrets", { kubeconfig })).rejects.toThrow("Forbidden");
});

test("the controllers start when asked, and sign approved requests under the flags given", async () => {
  expect(await kubectl("get serviceaccounts -o name")).toBe("");
  await cluster.startControllers();
  expect(await kubectl("get serviceaccounts -o name")).toBe("serviceaccount/default");

  const { csrPem } = await createCsr({ commonName: "agent", organizations: ["one", "two"] });
  const spec = { request: btoa(csrPem), signerName: "kubernetes.io/kube-apiserver-client", usages: ["client auth"] };
  const input = {
    apiVersion: "certificates.k8s.io/v1",
    kind: "CertificateSigningRequest",
    metadata: { name: "agent" },
    spec,
  };
  await kubectl("create --validate=false -f -", { input });
  await kubectl("certificate approve agent");
  const issued = await kubectl("wait csr/agent --for=jsonpath={.status.certificate} -o jsonpath={.status.certificate}");
  const certificate = parseCertificate(atob(issued));
  expect(certificate).toMatchObject({ commonName: "agent", organizations: ["one", "two"] });
  expect(certificate.notAfter - certificate.notBefore).toBeLessThan(2 * 3_600_000);
});

async function userOf(token) {
  const input = { apiVersion: "authentication.k8s.io/v1", kind: "TokenReview", spec: { token } };
  return kubectl("create --validate=false -f - -o jsonpath={.status.user.username}", { input });
}

test("service account tokens and bootstrap tokens log in", async () => {
  expect(await userOf(await kubectl("create token default"))).toBe("system:serviceaccount:default:default");
  const stringData = { "token-id": "abcdef", "token-secret": "0".repeat(16), "usage-bootstrap-authentication": "true" };
  const metadata = { name: "bootstrap-token-abcdef", namespace: "kube-system" };
  const input = { apiVersion: "v1", kind: "Secret", type: "bootstrap.kubernetes.io/token", metadata, stringData };
  await kubectl("create --validate=false -f -", { input });
  await eventually(async () => expect(await userOf(`abcdef.${"0".repeat(16)}`)).toBe("system:bootstrap:abcdef"));
});

test("a paused API server answers nothing until it is resumed", async () => {
  cluster.pauseApiServer();
  await expect(kubectl("get --raw /livez --request-timeout=300ms")).rejects.toThrow(/Timeout|deadline/);
  cluster.resumeApiServer();
  expect(await kubectl("get --raw /livez")).toBe("ok");
});

test("expiring the history keeps the data, and ends watches from before with 410", async () => {
  const version = await kubectl("create configmap kept -o jsonpath={.metadata.resourceVersion}");
  await cluster.stopApiServer();
  await expect(kubectl("get --raw /livez")).rejects.toThrow("refused");
  await cluster.expireWatchHistory();
  expect(await kubectl("get configmap kept -o name")).toBe("configmap/kept");
  const event = await kubectl(`get --raw /api/v1/configmaps?watch=1&timeoutSeconds=5&resourceVersion=${version}`);
  expect(JSON.parse(event)).toMatchObject({ type: "ERROR", object: { code: 410 } });
});

test("an API server whose port was taken meanwhile says so", async () => {
  await cluster.stopApiServer();
  const squatter = createServer((socket) => socket.destroy());
  await once(squatter.listen(Number(new URL(cluster.server).port), "127.0.0.1"), "listening");
  await expect(cluster.startApiServer().finally(() => squatter.close())).rejects.toMatchObject({ code: "PORT_TAKEN" });
});

test("stopping removes the folder, and neither that nor a restart counts as a failure", async () => {
  await cluster.stop();
  expect(existsSync(cluster.dir)).toBe(false);
  expect(await Promise.race([cluster.failed, "no failure"])).toBe("no failure");
});
