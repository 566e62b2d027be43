import { ADDON_REGISTRATION_APPLIED } from "@spokewise/api";
import type { Pass } from "./pass.js";

/** The step of a pass that sees to the agent's credentials for the hub. */
export function register(pass: Pass): void {
  const message = "The addon's agent needs no credentials for the hub.";
  pass.setCondition({ type: ADDON_REGISTRATION_APPLIED, status: "True", reason: "NilRegistration", message });
}
