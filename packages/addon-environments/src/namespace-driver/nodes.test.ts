import { expect, test } from "@jest/globals";
import { readinessOf, tidyNodes } from "../agent/reports.js";
import { nodesOf } from "./nodes.js";

const web = (metadata = {}, inner = {}) => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "web", ...metadata },
  spec: { template: { metadata: inner } },
});
const pod = (name, status, metadata = {}) => ({
  metadata: { namespace: "env", name, labels: { "spokewise.io/node": "web" }, ...metadata },
  spec: { containers: [{ name: "app" }, { name: "sidecar" }] },
  status,
});
const running = (ready) => ({
  phase: "Running",
  conditions: [{ type: "Ready", status: ready, reason: "ContainersNotReady" }],
});
const pulling = {
  phase: "Pending",
  containerStatuses: [{ state: { waiting: { reason: "ErrImagePull", message: "no" } } }],
};
const exec = (name) => ({ namespace: "env", pod: name, container: "app" });

test.each([
  ["a node without a pod is missed", [], { ready: false, message: expect.stringContaining("no pod") }],
  [
    "a pod that is leaving does not count",
    [pod("a", running("True"), { deletionTimestamp: "t" })],
    { ready: false, message: expect.stringContaining("no pod") },
  ],
  ["a pod that has not started says why", [pod("a", pulling)], { ready: false, message: "ErrImagePull: no" }],
  ["an evicted pod says so", [pod("a", { phase: "Failed", reason: "Evicted" })], { ready: false, message: "Evicted" }],
  [
    "running is not ready, but can be entered",
    [pod("a", running("False"))],
    { ready: false, message: "ContainersNotReady", exec: exec("a") },
  ],
  ["a ready pod is preferred", [pod("a", pulling), pod("b", running("True"))], { ready: true, exec: exec("b") }],
])("%s", (_, pods, want) => {
  expect(nodesOf([web()], pods)).toEqual([{ name: "web", ...want }]);
});

test.each([
  [{ annotations: { "spokewise.io/admin-only": "true" } }, {}, true],
  [{}, { labels: { "spokewise.io/admin-only": "yes" } }, true],
  [{ annotations: { "spokewise.io/admin-only": "false" } }, {}, undefined],
])("a node marked %j, whose pods are marked %j, has adminOnly: %s", (outer, inner, adminOnly) => {
  expect(nodesOf([web(outer, inner)], [])[0].adminOnly).toBe(adminOnly);
});

test("annotations choose the container and the shell", () => {
  const annotations = { "kubectl.kubernetes.io/default-container": "sidecar", "spokewise.io/shell": "/bin/bash" };
  expect(nodesOf([web({}, { annotations })], [pod("a", running("True"))])[0].exec).toMatchObject({
    container: "sidecar",
    shell: "/bin/bash",
  });
});

test("an environment is ready when it has nodes, and all are", () => {
  const [up, down] = [
    { name: "a", ready: true },
    { name: "b", ready: false, message: "booting" },
  ];
  expect([[], [up, down], [up]].map(readinessOf)).toMatchObject([
    { status: "False", reason: "NoNodes" },
    { status: "False", message: "1 of 2 nodes ready. b: booting" },
    { status: "True" },
  ]);
});

test.each([[["a_b"]], [["a", "a"]], [[""]]])(
  "a driver's nodes %j could not be logged in to, and are refused",
  (names) => {
    expect(() => tidyNodes(names.map((name) => ({ name, ready: true })))).toThrow(/Names must be unique/);
  },
);
