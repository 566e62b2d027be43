import { join } from "node:path";
import { decodeText } from "@spokewise/kube";
import { withDefaultNamespace } from "./default-namespace.js";
import { parseManifests } from "./documents.js";
import { lazy, type Renderer } from "./renderer.js";
import { isHidden, readSource, requireFiles, type Source } from "./source.js";

/** The objects of the `.yaml`, `.yml` and `.json` files in a folder and below it, in name order, or of one file. */
export function yamlFolder(source: Source): Renderer {
  const snapshot = readSource(source, "manifests", { skip: isHidden, take: (name) => /\.(ya?ml|json)$/i.test(name) });
  requireFiles(snapshot, ".yaml, .yml or .json files");
  const parsed = lazy(() =>
    [...snapshot.files].flatMap(([name, bytes]) => {
      const path = join(snapshot.folder, name);
      return parseManifests(decodeText(bytes, path), path);
    }),
  );
  return ({ namespace }) => Promise.resolve().then(() => withDefaultNamespace(structuredClone(parsed()), namespace));
}
