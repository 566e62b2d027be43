export { paceOf, type Pace } from "./pace.js";
export { FAILURE_GRACE_MS, PHASES, standingOf, type Phase, type Report, type Standing } from "./phase.js";
export { emptyTally, Rollout, type Tally, type Verdict } from "./rollout.js";
