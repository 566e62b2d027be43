// A jest runner. A small machine holds one fleet at a time, but the files that start no cluster can run beside it.
import TestRunner from "jest-runner";
import { isClusterless } from "./clusterless.js";

export default class TwoLanes extends TestRunner {
  async runTests(tests, watcher, options) {
    if (options.serial) return super.runTests(tests, watcher, options);
    const lanes = [true, false].map((wanted) => tests.filter(({ path }) => isClusterless(path) === wanted));
    await Promise.all(lanes.filter((lane) => lane.length > 0).map((lane) => super.runTests(lane, watcher, options)));
  }
}
