export * from "./model/index.js";
export { disableAddon, enableAddon } from "./actions/enable.js";
export { explain, explainChoice } from "./explain/index.js";
