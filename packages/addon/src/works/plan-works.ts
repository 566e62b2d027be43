import {
  ADDON_NAME_LABEL,
  ADDON_NAMESPACE_LABEL,
  CONFIG_SPEC_HASH_ANNOTATION,
  isDeleting,
  ManifestWork,
  WORK_APPLIED,
  WORK_AVAILABLE,
  type DeleteOption,
  type ManagedClusterAddOn,
  type ManifestWorkSpec,
  type OwnerReference,
} from "@spokewise/api";
import { findCondition } from "@spokewise/kube";
import { identityOf, reportedIdentity } from "../manifests/identity.js";
import type { Shipment } from "./delivery.js";
import { deployIndexOf, deployWorkName, type Installation, type Side } from "./names.js";
import { pack, type Bin } from "./packing.js";
import { currentCondition, manifestsOf, reportOn, reportsOf } from "./reports.js";

/** Where one side's works go. */
export interface Destination {
  addon: ManagedClusterAddOn;
  /** Refers to the addon. */
  owner: OwnerReference;
  side: Side;
  /** The cluster that gets them, and so their namespace. */
  cluster: string;
}

export interface WorkPlan {
  write: ManifestWork[];
  remove: ManifestWork[];
  /** False when this is a step on the way, and the next one must wait for the cluster. */
  final: boolean;
}

export const installationOf = ({ metadata }: ManagedClusterAddOn): Installation => ({
  addon: metadata.name,
  cluster: metadata.namespace ?? "",
});

/** `configHashes` is the text of the config-spec-hash annotation. */
export function workFor(
  { addon, owner, cluster }: Destination,
  name: string,
  spec: ManifestWorkSpec,
  configHashes?: string,
): ManifestWork {
  const { name: addonName, namespace: addonNamespace = "" } = addon.metadata;
  // An owner must be in the same namespace, so a work for another cluster is found by a label and held by a finalizer.
  const local = cluster === addonNamespace;
  const metadata = {
    name,
    namespace: cluster,
    labels: { [ADDON_NAME_LABEL]: addonName, ...(!local && { [ADDON_NAMESPACE_LABEL]: addonNamespace }) },
    ...(configHashes !== undefined && { annotations: { [CONFIG_SPEC_HASH_ANNOTATION]: configHashes } }),
    ...(local && { ownerReferences: [owner] }),
  };
  return { apiVersion: ManifestWork.apiVersion, kind: ManifestWork.kind, metadata, spec };
}

function binOf(work: ManifestWork, index: number): Bin {
  return {
    index,
    manifests: manifestsOf(work),
    outcome(manifest) {
      const report = currentCondition(work, WORK_APPLIED) && reportOn(work, manifest);
      const applied = findCondition(report, WORK_APPLIED)?.status;
      if (applied === undefined) return "pending";
      return applied === "True" || findCondition(report, WORK_AVAILABLE)?.status === "False" ? "safe" : "failed";
    },
  };
}

/** A rule with a wrong plural, or a namespace on a cluster-scoped object, keeps nothing. The agent's reports correct both. */
function deleteOptionFor({ orphans }: Shipment, works: readonly ManifestWork[]): DeleteOption | undefined {
  if (orphans.length === 0) return undefined;
  const reported = works.flatMap(reportsOf).map(({ resourceMeta }) => resourceMeta);
  const orphaningRules = orphans.map(({ identity, identifier }) => {
    const found = reported.find(
      (meta) =>
        meta.resource && reportedIdentity({ ...meta, namespace: meta.namespace || identifier.namespace }) === identity,
    );
    if (!found?.resource) return identifier;
    const { namespace, ...unscoped } = identifier;
    return { ...(found.namespace ? identifier : unscoped), resource: found.resource };
  });
  return { propagationPolicy: "SelectivelyOrphan", selectivelyOrphans: { orphaningRules } };
}

/** The deploy works that one side should have next, given those it has. */
export function planWorks(
  destination: Destination,
  shipment: Shipment,
  existing: readonly ManifestWork[],
  configHashes?: string,
): WorkPlan {
  const installation = installationOf(destination.addon);
  const indexOf = (work: ManifestWork): number => deployIndexOf(work, installation, destination.side) ?? 0;
  const nameOf = (index: number): string => deployWorkName(installation, destination.side, index);
  const live = existing.filter((work) => !isDeleting(work)).sort((a, b) => indexOf(a) - indexOf(b));
  const leaving = existing.filter(isDeleting);

  // The agent is deleting these objects. Handing them to another work now would race with it.
  const doomed = new Set(leaving.flatMap(manifestsOf).map(identityOf));
  if (doomed.size > 0) for (const manifest of live.flatMap(manifestsOf)) doomed.delete(identityOf(manifest));
  if (shipment.items.some(({ identity }) => doomed.has(identity))) return { write: [], remove: [], final: false };

  const bins = live.map((work) => binOf(work, indexOf(work)));
  const { moving, works } = pack(bins, shipment.items, leaving.map(indexOf));

  // Copies belong to the release that the cluster still runs, so they take its settings and config hashes.
  const [source] = moving ? live : [];
  const { manifestConfigs } = shipment;
  const settings = source?.spec ?? {
    manifestConfigs: manifestConfigs.length > 0 ? manifestConfigs : undefined,
    deleteOption: deleteOptionFor(shipment, live),
  };
  const hashes = source ? source.metadata.annotations?.[CONFIG_SPEC_HASH_ANNOTATION] : configHashes;
  return {
    write: works.map(({ index, manifests }) =>
      workFor(destination, nameOf(index), { ...settings, workload: { manifests } }, hashes),
    ),
    remove: moving ? [] : live.filter((work) => !works.some(({ index }) => index === indexOf(work))),
    final: !moving,
  };
}
