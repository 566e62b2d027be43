import { jsonEqual, type ClusterDecision, type ObjectMeta, type PlacementDecision } from "@spokewise/api";

export interface WantedPage {
  metadata: Required<Pick<ObjectMeta, "name" | "labels" | "annotations" | "ownerReferences">>;
  decisions: ClusterDecision[];
}

/** One request to the API server. */
export type PageWrite =
  | { action: "create" | "label"; name: string; metadata: WantedPage["metadata"] }
  | { action: "fill"; name: string; decisions: ClusterDecision[] }
  | { action: "delete"; name: string };

function metadataWrites({ metadata: wanted }: WantedPage, stored: PlacementDecision | undefined): PageWrite[] {
  const { name } = wanted;
  if (!stored) return [{ action: "create", name, metadata: wanted }];
  const { labels, annotations, ownerReferences } = stored.metadata;
  const metadata = {
    ...wanted,
    labels: { ...labels, ...wanted.labels },
    annotations: { ...annotations, ...wanted.annotations },
  };
  return jsonEqual(metadata, { name, labels, annotations, ownerReferences })
    ? []
    : [{ action: "label", name, metadata }];
}

/**
 * The writes that turn the `stored` pages into the `wanted` ones, in an order that can stop anywhere:
 * a cluster that moves is written to its new page before it is taken off its old one.
 */
export function planPageWrites(stored: readonly PlacementDecision[], wanted: readonly WantedPage[]): PageWrite[] {
  const surplus = new Map(stored.map((page) => [page.metadata.name, page]));
  const unwritten = new Set(wanted.flatMap(({ decisions }) => decisions.map(({ clusterName }) => clusterName)));
  const pages = wanted.map((page) => {
    const before = surplus.get(page.metadata.name);
    surplus.delete(page.metadata.name);
    const staying = new Set(page.decisions.map(({ clusterName }) => clusterName));
    const held = before?.status?.decisions ?? [];
    for (const { clusterName } of held) if (staying.has(clusterName)) unwritten.delete(clusterName);
    return { page, before, leaving: held.filter(({ clusterName }) => !staying.has(clusterName)) };
  });

  const first: PageWrite[] = [];
  const later: PageWrite[] = [];
  // Pages that give nothing away go first, which usually frees the others to be written in one step.
  const givesAway = ({ leaving }: (typeof pages)[number]): boolean =>
    leaving.some(({ clusterName }) => unwritten.has(clusterName));
  for (const { page, before, leaving } of [...pages.filter((each) => !givesAway(each)), ...pages.filter(givesAway)]) {
    const { decisions } = page;
    const { name } = page.metadata;
    first.push(...metadataWrites(page, before));
    if (jsonEqual(before?.status?.decisions, decisions)) continue;

    const stranded = leaving.filter(({ clusterName }) => unwritten.has(clusterName));
    const arrivals = decisions.filter(({ clusterName }) => unwritten.delete(clusterName));
    if (stranded.length > 0 && arrivals.length > 0) {
      first.push({ action: "fill", name, decisions: [...decisions, ...stranded] });
    }
    (stranded.length > 0 ? later : first).push({ action: "fill", name, decisions });
  }

  // A deleted page lingers in caches, or on a finalizer. Emptied first, it cannot pass for a cluster's home meanwhile.
  for (const [name, { status, metadata }] of surplus) {
    if (status?.decisions.length) later.push({ action: "fill", name, decisions: [] });
    if (!metadata.deletionTimestamp) later.push({ action: "delete", name });
  }
  return [...first, ...later];
}
