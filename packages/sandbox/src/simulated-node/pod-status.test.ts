import { expect, test } from "@jest/globals";
import { podStatusOf } from "./pod-status.js";

const failing = new Set(["bad"]);
const containers = (...images) => images.map((image, index) => ({ name: `c${index}`, image }));
const stateOf = ({ state }) => (state.waiting ?? state.terminated)?.reason ?? "Running";
const gated = { readinessGates: [{ conditionType: "Open" }] };

test.each([
  { rule: "a long-running pod is ready", want: "Running True Running" },
  { rule: "a pod that never restarts succeeds", spec: { restartPolicy: "Never" }, want: "Succeeded False Completed" },
  {
    rule: "so does one that restarts on failure",
    spec: { restartPolicy: "OnFailure" },
    want: "Succeeded False Completed",
  },
  {
    rule: "one failing image holds the pod back",
    spec: { containers: containers("good", "bad") },
    want: "Pending False Running ImagePullBackOff",
  },
  {
    rule: "a running pod whose image fails stays Running, unready",
    spec: { containers: containers("bad") },
    status: { phase: "Running" },
    want: "Running False ImagePullBackOff",
  },
  {
    rule: "a failing image fails a pod that runs to completion",
    spec: { restartPolicy: "Never", containers: containers("bad") },
    want: "Failed False Error",
  },
  {
    rule: "a failing init container blocks those after it",
    spec: { initContainers: containers("good", "bad", "good") },
    want: "Pending False Completed ImagePullBackOff PodInitializing PodInitializing",
  },
  {
    rule: "a sidecar keeps running",
    spec: { initContainers: [{ name: "sidecar", image: "good", restartPolicy: "Always" }] },
    want: "Running True Running Running",
  },
  { rule: "a closed readiness gate keeps it unready", spec: gated, want: "Running False Running" },
  {
    rule: "an open readiness gate lets it be ready",
    spec: gated,
    status: { conditions: [{ type: "Open", status: "True" }] },
    want: "Running True Running",
  },
  { rule: "a deleted pod that lingers has ended", metadata: { deletionTimestamp: "x" }, want: "Failed False Error" },
])("$rule", ({ metadata = {}, spec, status, want }) => {
  const pod = { metadata, spec: { restartPolicy: "Always", containers: containers("good"), ...spec }, status };
  const settled = podStatusOf(pod, failing, 0);
  const ready = settled.conditions.find(({ type }) => type === "Ready").status;
  const states = [...(settled.initContainerStatuses ?? []), ...settled.containerStatuses].map(stateOf);
  expect([settled.phase, ready, ...states].join(" ")).toBe(want);
  expect(podStatusOf({ ...pod, status: settled }, failing, 60_000)).toEqual(settled);
});

test("a pod that has failed stays failed when its image recovers", () => {
  const pod = { metadata: {}, spec: { restartPolicy: "Never", containers: containers("bad") } };
  const status = podStatusOf(pod, failing, 0);
  expect(podStatusOf({ ...pod, status }, new Set(), 1000)).toEqual(status);
});
