import {
  ADDON_AVAILABLE,
  ADDON_DEGRADED,
  ADDON_HOSTING_MANIFEST_APPLIED,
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
  const [degraded, available] = [ADDON_DEGRADED, ADDON_AVAILABLE].map((type) => findCondition(addon, type));
  const applied = [ADDON_MANIFEST_APPLIED, ADDON_HOSTING_MANIFEST_APPLIED].flatMap(
    (type) => findCondition(addon, type) ?? [],
  );
  const refused = applied.find(({ status }) => status === "False");
  if (refused) return { state: "Failed", detail: refused.message };
  if (degraded?.status === "True") return { state: "Degraded", detail: degraded.message };
  const pending = applied.find(({ status }) => status !== "True");
  if (pending || applied.length === 0) {
    return { state: "Progressing", detail: pending?.message ?? "Waiting for the spoke to apply it." };
  }
  if (available?.status === "True") return { state: "Available", detail: "" };
  return { state: "Progressing", detail: available?.message ?? "Applied, but nothing has reported its health." };
}
