// The lane with the clusters is by far the longer, so the other takes only the time that it leaves.
import { constants, setPriority } from "node:os";
import { expect } from "@jest/globals";
import { isClusterless } from "./clusterless.js";

const inWorker = process.send !== undefined;
if (inWorker && isClusterless(expect.getState().testPath)) setPriority(constants.priority.PRIORITY_LOW);
