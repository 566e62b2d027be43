// `spokewise/environments`: the kinds, and what a driver of your own implements.
export type { AssignedEnvironment, CheckResult, DriverContext, EnvironmentDriver, EnvironmentRef } from "./driver.js";
export { Environment, EnvironmentTemplate, type EnvironmentNode } from "./kinds.js";
