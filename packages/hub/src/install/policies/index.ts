import { ADDON_POLICIES } from "./addons.js";
import { CLUSTER_POLICIES } from "./clusters.js";
import type { PolicyObject } from "./policy.js";
import { WORK_POLICIES } from "./works.js";

/** The hub's ValidatingAdmissionPolicies, each followed by its binding. */
export const HUB_POLICIES: readonly PolicyObject[] = [...CLUSTER_POLICIES, ...WORK_POLICIES, ...ADDON_POLICIES];
