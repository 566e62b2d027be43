// `spokewise`: what an addon's author needs.
export { SpokewiseError } from "@spokewise/api";
export type {
  AgentAddon,
  ClusterContext,
  Health,
  HealthCheck,
  HealthProbe,
  HealthVerdict,
  ProbeResult,
  RenderContext,
} from "./agent-addon.js";
export { AddonManager, BaseAddonManager, type AddonManagerOptions } from "./manager/addon-manager.js";
