import { expect, test } from "@jest/globals";
import { hubCrds, spokeCrds } from "./crds.js";

const conversion = { url: "https://127.0.0.1:9443/convert", caBundle: "Y2E=" };
const find = (crds, kind) => crds.find((crd) => crd.spec.names.kind === kind);

test.each([
  { kind: "ManagedClusterAddOn", options: {}, served: ["v1beta1"], strategy: "None" },
  { kind: "ClusterManagementAddOn", options: {}, served: ["v1beta1"], strategy: "None" },
  { kind: "ManagedClusterAddOn", options: { conversion }, served: ["v1beta1", "v1alpha1"], strategy: "Webhook" },
  { kind: "ClusterManagementAddOn", options: { conversion }, served: ["v1beta1", "v1alpha1"], strategy: "Webhook" },
  { kind: "AddOnDeploymentConfig", options: {}, served: ["v1beta1", "v1alpha1"], strategy: "None" },
  { kind: "AddOnDeploymentConfig", options: { conversion }, served: ["v1beta1", "v1alpha1"], strategy: "None" },
])("$kind serves $served with strategy $strategy", ({ kind, options, served, strategy }) => {
  const { spec } = find(hubCrds(options), kind);
  expect(spec.versions.map(({ name }) => name)).toEqual(served);
  expect(spec.versions.filter(({ storage }) => storage).map(({ name }) => name)).toEqual(["v1beta1"]);
  expect(spec.conversion.strategy).toBe(strategy);
  expect(spec.conversion.webhook?.clientConfig).toEqual(strategy === "Webhook" ? conversion : undefined);
});

test("every CRD is marked as ours", () => {
  const labels = [...hubCrds(), ...spokeCrds()].map(({ metadata }) => metadata.labels["app.kubernetes.io/managed-by"]);
  expect(new Set(labels)).toEqual(new Set(["spokewise"]));
});

test("a caller may change what it gets", () => {
  const before = JSON.stringify(hubCrds());
  const { spec } = find(hubCrds(), "ManagedCluster");
  spec.names.shortNames.pop();
  spec.versions[0].schema.openAPIV3Schema.properties.spec.description = "changed";
  expect(JSON.stringify(hubCrds())).toBe(before);
});
