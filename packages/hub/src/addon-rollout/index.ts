import type { Controller, Runtime } from "@spokewise/kube";
import { rolloutCaches } from "./caches.js";
import { Campaigns } from "./campaigns.js";
import { installController } from "./install-controller.js";
import { rolloutController } from "./rollout-controller.js";

/** Installs addons where their placements say, and paces every change to them. */
export function addonRolloutControllers(runtime: Runtime): Controller[] {
  const [caches, campaigns] = [rolloutCaches(runtime), new Campaigns()];
  return [rolloutController(runtime, caches, campaigns), installController(runtime, caches, campaigns)];
}
