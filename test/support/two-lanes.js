// A jest runner. A small machine holds one fleet at a time, but the files that start no cluster can run beside it.
import { relative, sep } from "node:path";
import TestRunner from "jest-runner";

const CLUSTERLESS = [
  /\/src\//,
  /^packages\/addon\/test\/(go-templates|helm-chart|values|yaml-folder)\./,
  /^packages\/cli\/test\/(fuzz|generated|import-cycles|manual|new|render)\./,
  /^packages\/install\/test\/node-join\/(configuration|options|preflight|program|restart)\./,
];

function isClusterless({ path, context }) {
  const name = relative(context.config.rootDir, path).replaceAll(sep, "/");
  return CLUSTERLESS.some((pattern) => pattern.test(name));
}

export default class TwoLanes extends TestRunner {
  async runTests(tests, watcher, options) {
    if (options.serial) return super.runTests(tests, watcher, options);
    const lanes = [tests.filter(isClusterless), tests.filter((test) => !isClusterless(test))];
    await Promise.all(lanes.filter((lane) => lane.length > 0).map((lane) => super.runTests(lane, watcher, options)));
  }
}
