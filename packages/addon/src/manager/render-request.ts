import {
  ADDON_FEATURE_LABEL_PREFIX,
  HOOK_PROGRESS_ANNOTATION,
  jsonEqual,
  type ManagedCluster,
  type ManagedClusterAddOn,
} from "@spokewise/api";
import type { AgentAddon } from "../agent-addon.js";
import type { ConfigRevision } from "../configs/resolve.js";
import type { RenderInput } from "../render-addon.js";

/** Everything that a render depends on. */
export interface RenderRequest {
  agent: AgentAddon;
  cluster: ManagedCluster;
  addon: ManagedClusterAddOn;
  hostingCluster?: ManagedCluster;
  configs: readonly ConfigRevision[];
}

export const inputOf = ({ cluster, addon, hostingCluster, configs }: RenderRequest): RenderInput => ({
  cluster,
  addon,
  hostingCluster,
  configs: configs.map(({ object }) => object),
});

function clusterFacts({ metadata, spec, status }: ManagedCluster, addon: string): unknown {
  // This label follows the addon's own health, so it is an effect of the render and no cause.
  const labels = { ...metadata.labels, [ADDON_FEATURE_LABEL_PREFIX + addon]: undefined };
  const conditions = status?.conditions?.map(({ type, status }) => [type, status]);
  return [labels, metadata.annotations ?? {}, spec, { ...status, conditions }];
}

function sameCluster(
  agent: AgentAddon,
  before: ManagedCluster | undefined,
  after: ManagedCluster | undefined,
): boolean {
  if (before === after) return true;
  if (!before || !after || before.metadata.uid !== after.metadata.uid) return false;
  if (!agent.clusterChanged) return jsonEqual(clusterFacts(before, agent.name), clusterFacts(after, agent.name));
  try {
    return !agent.clusterChanged(before, after);
  } catch {
    // A render too many is harmless, and one too few is not.
    return false;
  }
}

const ownFacts = ({ metadata, spec }: ManagedClusterAddOn, configs: readonly ConfigRevision[]): unknown => [
  metadata.uid,
  metadata.labels ?? {},
  { ...metadata.annotations, [HOOK_PROGRESS_ANNOTATION]: undefined },
  spec,
  configs.map(({ key, hash }) => [key, hash]),
];

export const sameRequest = (before: RenderRequest, after: RenderRequest): boolean =>
  before.agent === after.agent &&
  jsonEqual(ownFacts(before.addon, before.configs), ownFacts(after.addon, after.configs)) &&
  sameCluster(after.agent, before.cluster, after.cluster) &&
  sameCluster(after.agent, before.hostingCluster, after.hostingCluster);
