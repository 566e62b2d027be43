export * from "./public.js";
export { clusterContext, installNamespace, renderAddon, type Rendered, type RenderInput } from "./render-addon.js";
