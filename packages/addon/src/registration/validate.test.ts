import { expect, test } from "@jest/globals";
import { registrationProblem } from "./validate.js";

const permitting = (permission) => ({ kubeClient: { permissions: [permission] } });
const signing = (signer) => ({ customSigners: [{ signerName: "example.com/a", ...signer }] });

test.each([
  { declared: true, problem: "`registration` must be an object" },
  { declared: { kubeclient: {} }, problem: 'has no field "kubeclient"' },
  { declared: { approve: false }, problem: '"manual" or a function' },
  { declared: permitting({}), problem: "permissions[0]` needs one of" },
  { declared: permitting({ role: "a", clusterRole: "b" }), problem: "needs one of" },
  { declared: permitting({ role: "a", clusterWide: true }), problem: "is `clusterWide`" },
  { declared: permitting({ role: "a", namespace: "" }), problem: "the name of a namespace" },
  { declared: permitting({ rules: [{ resources: ["pods"], verbs: ["get"] }] }), problem: "needs `apiGroups`" },
  { declared: permitting({ rules: [{ resourceName: ["a"] }] }), problem: 'has no field "resourceName"' },
  { declared: signing({ signerName: "kubernetes.io/kube-apiserver-client" }), problem: "outside kubernetes.io" },
  { declared: signing({ signingCA: { name: "ca" }, sign: () => "" }), problem: "not both" },
  { declared: signing({ lifetimeSeconds: 0 }), problem: "above 0" },
  { declared: { customSigners: [...signing({}).customSigners, ...signing({}).customSigners] }, problem: "same name" },
])("refuses with: $problem", ({ declared, problem }) => {
  expect(registrationProblem(declared)).toContain(problem);
});

test("a field that is undefined counts as absent", () => {
  expect(registrationProblem({ kubeClient: undefined, ...signing({ subject: undefined }) })).toBeUndefined();
});
