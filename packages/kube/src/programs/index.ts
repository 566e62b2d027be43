export type { ProgramName } from "./catalog.js";
export { type EnsureOptions, ensurePrograms } from "./ensure.js";
export { findProgram } from "./locate.js";
export { type RunningProgram, Scratch } from "./scratch.js";
