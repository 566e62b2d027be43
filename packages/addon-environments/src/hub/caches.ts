import {
  AddOnPlacementScore,
  ManagedCluster,
  ManagedClusterAddOn,
  Placement,
  PlacementDecision,
  Secret,
} from "@spokewise/api/public";
import type { Informer, Informers } from "@spokewise/kube/public";
import { Environment, EnvironmentAssignment, EnvironmentTemplate } from "../kinds.js";
import { ADDON_NAME, KEPT } from "../names.js";
import { TemplateCopy } from "./copies.js";

export const TUNNEL_ADDON = "tunnel";
/** What each cluster's heartbeat publishes. */
export const CAPACITY_SCORE = "free-capacity";

export interface Caches {
  environments: Informer<Environment>;
  templates: Informer<EnvironmentTemplate>;
  assignments: Informer<EnvironmentAssignment>;
  copies: Informer<TemplateCopy>;
  passwords: Informer<Secret>;
  clusters: Informer<ManagedCluster>;
  addons: Informer<ManagedClusterAddOn>;
  tunnels: Informer<ManagedClusterAddOn>;
  scores: Informer<AddOnPlacementScore>;
  placements: Informer<Placement>;
  decisions: Informer<PlacementDecision>;
}

export const cachesOf = (informers: Informers): Caches => ({
  environments: informers.of(Environment),
  templates: informers.of(EnvironmentTemplate),
  assignments: informers.of(EnvironmentAssignment),
  copies: informers.of(TemplateCopy, { ...KEPT, metadataOnly: true }),
  passwords: informers.of(Secret, { ...KEPT, metadataOnly: true }),
  clusters: informers.of(ManagedCluster),
  addons: informers.of(ManagedClusterAddOn, { name: ADDON_NAME }),
  tunnels: informers.of(ManagedClusterAddOn, { name: TUNNEL_ADDON }),
  scores: informers.of(AddOnPlacementScore, { name: CAPACITY_SCORE }),
  placements: informers.of(Placement, { metadataOnly: true }),
  decisions: informers.of(PlacementDecision),
});
