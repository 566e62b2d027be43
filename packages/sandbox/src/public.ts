// `spokewise/testing`: rendering with no cluster, and a real fleet to throw away.
export type { ClusterDescription } from "@spokewise/addon/offline/inputs";
export { render, type RenderedObjects, type RenderOptions, type RenderResult } from "@spokewise/addon/offline/render";
export { eventually, type EventuallyOptions } from "./eventually.js";
export type { EnabledAddon, ExpectedCondition } from "./enabled-addon.js";
export {
  startTestFleet,
  type EnableOptions,
  type TestCluster,
  type TestFleet,
  type TestFleetOptions,
  type TestSpoke,
} from "./test-fleet.js";
