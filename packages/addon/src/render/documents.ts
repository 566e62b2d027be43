import { isRecord, messageOf, type Manifest } from "@spokewise/api";
import { parseYaml } from "@spokewise/kube";
import { invalidManifest, manifestsAt } from "../manifests/validate.js";

// A template may leave a stub where it has nothing to say. An object that only lacks its kind is a mistake.
const isStub = (value: unknown): boolean => isRecord(value) && !value.kind && !(value.apiVersion && value.metadata);

/** The objects in a YAML text, with lists flattened. Errors start with `source` and the line. */
export function parseManifests(text: string, source: string, { skipStubs = false } = {}): Manifest[] {
  return parseYaml(text, source).flatMap((document) => {
    if (skipStubs && isStub(document.value)) return [];
    try {
      return manifestsAt(document.value, "this line");
    } catch (error) {
      throw invalidManifest(`${source}:${document.lineOf()}: ${messageOf(error)}`);
    }
  });
}

/** The objects that a template gave. */
export const parseRendered = (text: string, template: string): Manifest[] =>
  parseManifests(text, `${template} (as rendered)`, { skipStubs: true });
