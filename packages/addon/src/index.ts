export * from "./public.js";
export { clusterContext, installNamespace, renderAddon, type Rendered, type RenderInput } from "./render-addon.js";
export { judgeWorkloads, type WorkloadHealth } from "./health/workloads.js";
export { AddonSet, assertAddon } from "./manager/addon-set.js";
export { hostingClusterName } from "./manager/hosting.js";
export { managerComponent, managerLease, prepareManager, type ManagerOptions } from "./manager/run-manager.js";
export { planDelivery, type Delivery, type Shipment } from "./works/delivery.js";
