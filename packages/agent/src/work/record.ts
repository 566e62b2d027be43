// A work's record on the spoke, its AppliedManifestWork: the inventory, and the digests of what was applied.
import { APPLIED_WORK_FINALIZER, AppliedManifestWork, type AppliedResource, type ManifestWork } from "@spokewise/api";
import { recordNameOf, type WorkContext } from "./context.js";
import { fieldOf } from "./fields/field-set.js";
import { idOf } from "./manifest-configs.js";

const DIGESTS_ANNOTATION = "spokewise.io/applied-digests";
/** A status cannot be created with its object, so this stands in for the inventory until that is first saved. */
const INTENT_ANNOTATION = "spokewise.io/intended-resources";
/** Few enough for the longest names to fit in an annotation. */
const MAX_INTENDED = 100;
const SORT_FIELDS = ["group", "version", "resource", "namespace", "name"] as const;

function intentOf({ metadata }: AppliedManifestWork): AppliedResource[] {
  try {
    const entries: unknown = JSON.parse(metadata.annotations?.[INTENT_ANNOTATION] ?? "[]");
    return Array.isArray(entries) ? entries.filter(isEntry) : [];
  } catch {
    return [];
  }
}

const isEntry = (entry: unknown): entry is AppliedResource =>
  ["version", "resource", "name"].every((field) => typeof fieldOf(entry, field) === "string");

export const inventoryOf = (record: AppliedManifestWork): AppliedResource[] =>
  record.status?.appliedResources ?? intentOf(record);

export const digestsOf = ({ metadata }: AppliedManifestWork): Set<string> =>
  new Set(metadata.annotations?.[DIGESTS_ANNOTATION]?.split(" "));

/** Corrects the record, or creates it with the objects that are `intended` in its inventory. */
export async function ensureRecord(
  context: WorkContext,
  work: ManifestWork,
  intended: readonly AppliedResource[],
  signal: AbortSignal,
): Promise<AppliedManifestWork> {
  const { client } = context.spoke;
  const name = recordNameOf(context, work);
  const spec = { hubHash: context.hubHash, manifestWorkName: work.metadata.name, agentID: context.agentId };
  const record = context.records.get({ name });
  if (!record) {
    const fits = intended.length > 0 && intended.length <= MAX_INTENDED;
    const annotations = fits ? { [INTENT_ANNOTATION]: JSON.stringify(intended) } : undefined;
    const metadata = { name, labels: work.metadata.labels, annotations, finalizers: [APPLIED_WORK_FINALIZER] };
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

/** Call it after `saveInventory`, since it drops what stood in for that. */
export async function saveDigests(
  { spoke }: WorkContext,
  record: AppliedManifestWork,
  digests: readonly string[],
  signal: AbortSignal,
): Promise<AppliedManifestWork> {
  const text = digests.toSorted().join(" ");
  const { [INTENT_ANNOTATION]: intent, ...others } = record.metadata.annotations ?? {};
  if (intent === undefined && text === (others[DIGESTS_ANNOTATION] ?? "")) return record;
  const annotations = { ...others, [DIGESTS_ANNOTATION]: text };
  const wanted = { ...record, metadata: { ...record.metadata, annotations } };
  return spoke.client.update(AppliedManifestWork, record, wanted, { signal });
}
