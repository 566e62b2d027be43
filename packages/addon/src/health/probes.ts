// What the manager asks agents to report, through ordinary feedback rules that stock agents understand too.
import {
  REVISION_ANNOTATION,
  specHash,
  type FeedbackPath,
  type FeedbackRule,
  type Manifest,
  type ManifestConfig,
} from "@spokewise/api";
import type { AgentAddon, Health } from "../agent-addon.js";
import { groupOf, identifierOf, selects } from "../manifests/identity.js";
import { strategyFor } from "../works/manifest-configs.js";

export const healthOf = ({ health = "WorkloadAvailability" }: AgentAddon): Health => health;

/** Starts the names of our own feedback values, which keeps them apart from an author's. */
export const PROBE_PREFIX = "Spokewise";

const COMMON_PATHS = {
  Revision: `.metadata.annotations.${REVISION_ANNOTATION.replaceAll(".", "\\.")}`,
  Generation: ".metadata.generation",
  ObservedGeneration: ".status.observedGeneration",
};

const REPLICA_PATHS = {
  Wanted: ".spec.replicas",
  Total: ".status.replicas",
  Updated: ".status.updatedReplicas",
  Ready: ".status.readyReplicas",
};

const PATHS = {
  Deployment: { ...REPLICA_PATHS, Progress: '.status.conditions[?(@.type=="Progressing")].reason' },
  StatefulSet: REPLICA_PATHS,
  DaemonSet: {
    Wanted: ".status.desiredNumberScheduled",
    Updated: ".status.updatedNumberScheduled",
    Ready: ".status.numberReady",
  },
};

export type ProbeName = keyof typeof COMMON_PATHS | keyof typeof PATHS.Deployment;
type WorkloadKind = keyof typeof PATHS;

/** Whether this is a workload whose rollout the manager follows. */
export function isProbed(health: Health, manifest: Manifest): boolean {
  if (groupOf(manifest) !== "apps" || !Object.hasOwn(PATHS, manifest.kind)) return false;
  if (typeof health === "object") {
    return health.probes.some(({ resourceIdentifier }) => selects(resourceIdentifier, identifierOf(manifest)));
  }
  return health === "WorkloadAvailability" || (health === "DeploymentAvailability" && manifest.kind === "Deployment");
}

function rulesFor(kind: WorkloadKind): FeedbackRule[] {
  const jsonPaths = Object.entries({ ...COMMON_PATHS, ...PATHS[kind] }).map(([name, path]): FeedbackPath => ({
    name: PROBE_PREFIX + name,
    path,
  }));
  // Tools made for OCM read the well-known values, which stock agents lack for StatefulSets.
  return [...(kind === "StatefulSet" ? [] : [{ type: "WellKnownStatus" as const }]), { type: "JSONPaths", jsonPaths }];
}

export function probesFor(health: Health, manifests: readonly Manifest[]): ManifestConfig[] {
  const workloads = manifests
    .filter((manifest) => isProbed(health, manifest))
    .map((manifest) => ({
      resourceIdentifier: identifierOf(manifest),
      feedbackRules: rulesFor(manifest.kind as WorkloadKind),
    }));
  return [...workloads, ...(typeof health === "object" ? health.probes : [])];
}

/**
 * A stock agent's feedback can be older than its conditions say, so each workload carries a revision that is read back
 * along with its status. It is on the workload and not its pod template, so it restarts nothing.
 */
export function stamped(health: Health, manifest: Manifest, configs: readonly ManifestConfig[]): Manifest {
  if (!isProbed(health, manifest)) return manifest;
  if (["CreateOnly", "ReadOnly"].includes(strategyFor(configs, identifierOf(manifest)))) return manifest;
  const annotations = { ...manifest.metadata.annotations, [REVISION_ANNOTATION]: specHash(manifest).slice(0, 16) };
  return { ...manifest, metadata: { ...manifest.metadata, annotations } };
}
