export * from "./model/index.js";
export { assertKnown, disableAddon, enableAddon } from "./actions/enable.js";
export { explain, explainChoice } from "./explain/index.js";
