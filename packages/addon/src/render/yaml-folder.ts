import { join } from "node:path";
import type { Manifest } from "@spokewise/api";
import { decodeText } from "@spokewise/kube";
import { withDefaultNamespace } from "./default-namespace.js";
import { parseManifests } from "./documents.js";
import { lazy, type Renderer } from "./renderer.js";
import { invalidSource, isHidden, readSource, requireFiles, type Source } from "./source.js";

/** Reads the files at once, and parses them when the function returned is first called. */
export function readManifests(source: Source): () => Manifest[] {
  const snapshot = readSource(source, "manifests", { skip: isHidden, take: (name) => /\.(ya?ml|json)$/i.test(name) });
  requireFiles(snapshot, ".yaml, .yml or .json files");
  return lazy(() =>
    [...snapshot.files].flatMap(([name, bytes]) => {
      const path = join(snapshot.folder, name);
      const text = decodeText(bytes, path);
      // A failed export leaves such a file, and taking it at its word would delete the objects that it had.
      if (!text.trim()) throw invalidSource(`${path} is empty. Restore or delete it, or write a comment in it.`);
      return parseManifests(text, path);
    }),
  );
}

/** The objects of the `.yaml`, `.yml` and `.json` files in a folder and below it, in name order, or of one file. */
export function yamlFolder(source: Source): Renderer {
  const parsed = readManifests(source);
  return ({ namespace }) => Promise.resolve().then(() => withDefaultNamespace(structuredClone(parsed()), namespace));
}
