export * from "./public.js";
export { forwardPort } from "./client/forward.js";
export { kubeconfigOf } from "./client/kubeconfig.js";
