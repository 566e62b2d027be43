import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll } from "@jest/globals";
import { AddOnDeploymentConfig, ManagedCluster, ManagedClusterAddOn, VALUES_ANNOTATION } from "@spokewise/api";
import { renderAddon } from "../src/render-addon.js";

const root = mkdtempSync(join(tmpdir(), "spokewise-sources-"));
afterAll(() => rmSync(root, { recursive: true, force: true }));

export function folderWith(files: Record<string, string | Buffer>, folder = mkdtempSync(join(root, "source "))) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

const objectOf = ({ apiVersion, kind }, metadata, rest) => ({ apiVersion, kind, metadata, ...rest });

export const clusterNamed = (name: string, kubernetes?: string, annotations?: object) =>
  objectOf(ManagedCluster, { name, annotations }, { spec: {}, status: { version: { kubernetes } } });

const configWith = (spec: object) => objectOf(AddOnDeploymentConfig, { name: "tuning", namespace: "fleet" }, { spec });

/** The objects of the addon "demo" for one cluster. */
export async function render(
  agent,
  { cluster = clusterNamed("edge-1"), config, annotation, hostingCluster, signal } = {},
) {
  const metadata = { name: "demo", namespace: cluster.metadata.name, annotations: { [VALUES_ANNOTATION]: annotation } };
  const addon = objectOf(ManagedClusterAddOn, metadata, { spec: {} });
  const input = { cluster, addon, hostingCluster, configs: config ? [configWith(config)] : [] };
  return (await renderAddon({ name: "demo", namespace: "agents", ...agent }, input, signal)).manifests;
}

/** A ConfigMap whose first field of data is on line 5. */
export const configMap = (name: string, ...data: string[]) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}}\ndata:\n${data.map((line) => `  ${line}\n`).join("")}`;

export const failureOf = (promise: Promise<unknown>): Promise<string> =>
  promise.then(
    () => "It did not fail.",
    (error) => error.message,
  );
