import { stringify } from "yaml";
import type { CustomResourceDefinition } from "./core-kinds.js";
import { hubCrds, spokeCrds, type HubCrdOptions } from "./crds.js";

const HEADER = "# Generated from packages/api/src/schemas by `npm run generate`. Do not edit.\n";

// kubectl reads YAML 1.1, in which more bare words are booleans.
const toYaml = (value: object): string => HEADER + stringify(value, { version: "1.1", lineWidth: 0 });

function folder(name: string, crds: CustomResourceDefinition[]): [string, string][] {
  const files = new Map<string, object>(crds.map((crd) => [`${crd.spec.names.plural}.yaml`, crd]));
  const resources = [...files.keys()].sort();
  files.set("kustomization.yaml", { apiVersion: "kustomize.config.k8s.io/v1beta1", kind: "Kustomization", resources });
  return [...files].map(([file, content]) => [`${name}/${file}`, toYaml(content)]);
}

/** The text of each file in manifests/crds, by its path in that folder. */
export const crdFiles = (options?: HubCrdOptions): Record<string, string> =>
  Object.fromEntries([...folder("hub", hubCrds(options)), ...folder("spoke", spokeCrds())]);
