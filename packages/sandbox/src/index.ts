export * from "./connected-cluster.js";
export * from "./eventually.js";
