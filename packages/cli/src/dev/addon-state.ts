import {
  ADDON_AVAILABLE,
  ADDON_DEGRADED,
  ADDON_MANIFEST_APPLIED,
  isDeleting,
  type ManagedClusterAddOn,
} from "@spokewise/api";
import { findCondition } from "@spokewise/kube";

export interface AddonState {
  state: "Available" | "Progressing" | "Degraded" | "Failed" | "Deleting" | "Disabled";
  detail: string;
}

/** One word for how an addon stands on a cluster. A fault outranks the health of what was delivered before it. */
export function addonState(addon: ManagedClusterAddOn | undefined): AddonState {
  if (!addon) return { state: "Disabled", detail: "Its ManagedClusterAddOn was deleted." };
  if (isDeleting(addon)) return { state: "Deleting", detail: "" };
  const [applied, degraded, available] = [ADDON_MANIFEST_APPLIED, ADDON_DEGRADED, ADDON_AVAILABLE].map((type) =>
    findCondition(addon, type),
  );
  if (applied?.status === "False") return { state: "Failed", detail: applied.message };
  if (degraded?.status === "True") return { state: "Degraded", detail: degraded.message };
  if (applied?.status !== "True") return { state: "Progressing", detail: "Waiting for the spoke to apply it." };
  if (available?.status === "True") return { state: "Available", detail: "" };
  return { state: "Progressing", detail: available?.message ?? "Applied, but nothing has reported its health." };
}
