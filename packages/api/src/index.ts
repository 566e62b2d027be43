export * from "./core-kinds.js";
export * from "./error.js";
export * from "./json.js";
export * from "./kind.js";
export * from "./label-selector.js";
export * from "./object.js";
