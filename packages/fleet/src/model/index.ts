export type { FleetCaches, FleetScope } from "./caches.js";
export { addonDetail, clusterDetail, workDetail } from "./details.js";
export { FleetModel, type FleetChange } from "./fleet-model.js";
export { definitionRows, matrixRows, overviewOf, type FleetRows } from "./overview.js";
export { redactorFor, withoutSecrets } from "./secrets.js";
export * from "./states.js";
export { byName } from "./table.js";
export type * from "./views.js";
export { manifestStanding } from "./work-standing.js";
