// The product's source, for the parts of the report that no running code can list.
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { root } from "../run.js";

// Importing this CommonJS module would first have Node scan its 9 MB for export names.
export const ts = createRequire(import.meta.url)("typescript");

/** The parsed files whose text matches `pattern`. Tests are left out. */
export function sourcesWith(pattern) {
  return readdirSync(join(root, "packages")).flatMap((workspace) => {
    const folder = join(root, "packages", workspace, "src");
    return readdirSync(folder, { recursive: true })
      .filter((file) => /(?<!\.test)\.ts$/.test(file))
      .map((file) => [join(folder, file), readFileSync(join(folder, file), "utf8")])
      .filter(([, text]) => pattern.test(text))
      .map(([file, text]) => ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true));
  });
}

/** The nodes at or under `node` that pass `test`. */
export function nodesIn(node, test, found = []) {
  if (test(node)) found.push(node);
  ts.forEachChild(node, (child) => void nodesIn(child, test, found));
  return found;
}
