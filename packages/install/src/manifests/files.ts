import type { KubeObject } from "@spokewise/api";
import { crdFiles } from "@spokewise/api/crd-files";
import { formatYaml } from "@spokewise/kube";
import { isCrd } from "../ownership.js";
import { agentManifests } from "./agent.js";
import { HUB_CRD_OPTIONS, hubManifests } from "./hub.js";

const HEADER = "# Generated from packages/install/src/manifests by `npm run generate`. Do not edit.\n";

/** Under a reserved domain, so that a forgotten override pulls nobody's image. */
const PLACEHOLDER = { image: "registry.invalid/spokewise" };

function fileOf({ apiVersion, kind }: KubeObject): string {
  if (kind === "Namespace") return "namespaces.yaml";
  if (kind === "ServiceAccount" || apiVersion.startsWith("rbac.")) return "rbac.yaml";
  return apiVersion.startsWith("admissionregistration.") ? "policies.yaml" : "workload.yaml";
}

function folder(name: string, crds: string, objects: KubeObject[]): [string, string][] {
  const files = new Map<string, object[]>();
  for (const object of objects.filter((each) => !isCrd(each))) {
    files.set(fileOf(object), [...(files.get(fileOf(object)) ?? []), object]);
  }
  const resources = [`../crds/${crds}`, ...files.keys()];
  files.set("kustomization.yaml", [
    { apiVersion: "kustomize.config.k8s.io/v1beta1", kind: "Kustomization", resources },
  ]);
  return [...files].map(([file, documents]) => [`${name}/${file}`, HEADER + formatYaml(documents)]);
}

/** The text of each file in manifests/, by its path in that folder. */
export const manifestFiles = (): Record<string, string> =>
  Object.fromEntries([
    ...Object.entries(crdFiles(HUB_CRD_OPTIONS)).map(([file, text]): [string, string] => [`crds/${file}`, text]),
    ...folder("hub", "hub", hubManifests(PLACEHOLDER)),
    ...folder("agent", "spoke", agentManifests(PLACEHOLDER)),
  ]);
