// A work's record on the spoke, its AppliedManifestWork: the inventory, and the digests of what was applied.
import { APPLIED_WORK_FINALIZER, AppliedManifestWork, type AppliedResource, type ManifestWork } from "@spokewise/api";
import { recordNameOf, type WorkContext } from "./context.js";
import { idOf } from "./manifest-configs.js";

const DIGESTS_ANNOTATION = "spokewise.io/applied-digests";
const SORT_FIELDS = ["group", "version", "resource", "namespace", "name"] as const;

export const inventoryOf = ({ status }: AppliedManifestWork): AppliedResource[] => status?.appliedResources ?? [];

export const digestsOf = ({ metadata }: AppliedManifestWork): Set<string> =>
  new Set(metadata.annotations?.[DIGESTS_ANNOTATION]?.split(" "));

/** Creates the record, or corrects it. */
export async function ensureRecord(
  context: WorkContext,
  work: ManifestWork,
  signal: AbortSignal,
): Promise<AppliedManifestWork> {
  const { client } = context.spoke;
  const name = recordNameOf(context, work);
  const spec = { hubHash: context.hubHash, manifestWorkName: work.metadata.name, agentID: context.agentId };
  const record = context.records.get({ name });
  if (!record) {
    const metadata = { name, labels: work.metadata.labels, finalizers: [APPLIED_WORK_FINALIZER] };
    return client.create(AppliedManifestWork, { metadata, spec }, { signal });
  }
  const corrected = await client.update(AppliedManifestWork, record, { ...record, spec }, { signal });
  const { evictionStartTime, ...status } = corrected.status ?? {};
  const wanted = evictionStartTime
    ? await client.updateStatus(AppliedManifestWork, corrected, status, { signal })
    : corrected;
  return client.addFinalizer(AppliedManifestWork, wanted, APPLIED_WORK_FINALIZER, { signal });
}

function inInventoryOrder(a: AppliedResource, b: AppliedResource): number {
  for (const field of SORT_FIELDS) {
    const [left = "", right = ""] = [a[field], b[field]];
    if (left !== right) return left < right ? -1 : 1;
  }
  return 0;
}

/** Of several entries for one object, the last counts. */
export async function saveInventory(
  { spoke }: WorkContext,
  record: AppliedManifestWork,
  entries: readonly AppliedResource[],
  signal: AbortSignal,
): Promise<AppliedManifestWork> {
  if (entries.length === 0 && inventoryOf(record).length === 0) return record;
  const appliedResources = [...new Map(entries.map((entry) => [idOf(entry), entry])).values()].sort(inInventoryOrder);
  return spoke.client.updateStatus(AppliedManifestWork, record, { ...record.status, appliedResources }, { signal });
}

export async function saveDigests(
  { spoke }: WorkContext,
  record: AppliedManifestWork,
  digests: readonly string[],
  signal: AbortSignal,
): Promise<AppliedManifestWork> {
  const text = digests.toSorted().join(" ");
  if (text === (record.metadata.annotations?.[DIGESTS_ANNOTATION] ?? "")) return record;
  const annotations = { ...record.metadata.annotations, [DIGESTS_ANNOTATION]: text };
  const wanted = { ...record, metadata: { ...record.metadata, annotations } };
  return spoke.client.update(AppliedManifestWork, record, wanted, { signal });
}
