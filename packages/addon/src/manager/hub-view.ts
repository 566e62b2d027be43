import {
  ADDON_NAME_LABEL,
  ClusterManagementAddOn,
  hasLabel,
  ManagedCluster,
  ManagedClusterAddOn,
  ManifestWork,
} from "@spokewise/api";
import type { Index, Informer, Runtime } from "@spokewise/kube";
import { addonKeyOf } from "../works/names.js";
import { AddonResource } from "./addon-resource.js";

/** The hub as a manager sees it. */
export interface HubView extends Runtime {
  clusters: Informer<ManagedCluster>;
  definitions: AddonResource<ClusterManagementAddOn>;
  addons: AddonResource<ManagedClusterAddOn>;
  works: Informer<ManifestWork>;
  /** By the key of their ManagedClusterAddOn. */
  worksByAddon: Index<ManifestWork>;
}

/** Asks for the caches, without starting them. With `only`, they leave out what belongs to other addons. */
export async function openHubView(runtime: Runtime, only: readonly string[] = []): Promise<HubView> {
  const { informers } = runtime;
  const byName = only.length === 1 ? { name: only[0] } : {};
  const labelSelector =
    only.length > 0
      ? { matchExpressions: [{ key: ADDON_NAME_LABEL, operator: "In", values: [...only] }] }
      : hasLabel(ADDON_NAME_LABEL);
  const works = informers.of(ManifestWork, { labelSelector });
  return {
    ...runtime,
    clusters: informers.of(ManagedCluster),
    definitions: await AddonResource.open(runtime, ClusterManagementAddOn, byName),
    addons: await AddonResource.open(runtime, ManagedClusterAddOn, byName),
    works,
    worksByAddon: works.index("addon", (work) => [addonKeyOf(work) ?? []].flat()),
  };
}
