export { paceOf, type Pace } from "./pace.js";
export { standingOf, type Phase, type Report } from "./phase.js";
export { emptyTally, Rollout, type Tally } from "./rollout.js";
