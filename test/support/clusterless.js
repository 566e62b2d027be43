import { relative, sep } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../..", import.meta.url));

const CLUSTERLESS = [
  /\/src\//,
  /^packages\/addon\/test\/(go-templates|helm-chart|values|yaml-folder)\./,
  /^packages\/cli\/test\/(fuzz|generated|import-cycles|manual|new|render)\./,
  /^packages\/install\/test\/node-join\/(configuration|options|preflight|program|restart)\./,
];

/** Whether a test file is known to start no cluster. */
export const isClusterless = (path) =>
  CLUSTERLESS.some((pattern) => pattern.test(relative(root, path).replaceAll(sep, "/")));
