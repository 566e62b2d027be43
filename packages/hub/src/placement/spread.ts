import type { SpreadConstraint } from "@spokewise/api";

interface Located {
  domains: readonly (string | undefined)[];
}

/** Clusters that share all their domains, by rank with the best last. */
interface Queue<T> extends Located {
  waiting: { cluster: T; rank: number }[];
}

const nextRank = <T>({ waiting }: Queue<T>): number => waiting.at(-1)?.rank ?? Infinity;

/** Starting from `taken`, adds the best cluster that the constraints allow until there are `wanted`, or none is allowed. */
function extend<T extends Located>(
  constraints: readonly SpreadConstraint[],
  ranked: readonly T[],
  wanted: number,
  taken: readonly T[],
): T[] {
  const counts = constraints.map(
    (_, at) => new Map(ranked.flatMap(({ domains }) => domains[at] ?? []).map((domain) => [domain, 0])),
  );
  const chosen = new Set<T>();
  function take(cluster: T): void {
    chosen.add(cluster);
    for (const [at, domain] of cluster.domains.entries()) {
      if (domain !== undefined) counts[at]?.set(domain, (counts[at].get(domain) ?? 0) + 1);
    }
  }
  function withinSkew(open: readonly Queue<T>[], at: number): Queue<T>[] {
    const limit = Math.min(...(counts[at]?.values() ?? [])) + (constraints[at]?.maxSkew ?? 1);
    return open.filter(({ domains }) => domains[at] !== undefined && (counts[at]?.get(domains[at]) ?? 0) < limit);
  }
  taken.forEach(take);

  const queues = new Map<string, Queue<T>>();
  for (const [rank, cluster] of [...ranked.entries()].reverse()) {
    if (chosen.has(cluster)) continue;
    const key = JSON.stringify(cluster.domains);
    const queue = queues.get(key) ?? { domains: cluster.domains, waiting: [] };
    queue.waiting.push({ cluster, rank });
    queues.set(key, queue);
  }

  while (chosen.size < wanted) {
    let open = [...queues.values()].filter(({ waiting }) => waiting.length > 0);
    for (const [at, constraint] of constraints.entries()) if (isStrict(constraint)) open = withinSkew(open, at);
    if (open.length === 0) break;
    for (const at of constraints.keys()) {
      const even = withinSkew(open, at);
      if (even.length > 0) open = even;
    }
    const best = open.reduce((a, b) => (nextRank(a) <= nextRank(b) ? a : b)).waiting.pop();
    if (best) take(best.cluster);
  }
  return ranked.filter((cluster) => chosen.has(cluster));
}

const isStrict = ({ whenUnsatisfiable }: SpreadConstraint): boolean => whenUnsatisfiable === "DoNotSchedule";

/** Takes up to `wanted` of the `ranked` clusters, as evenly over their domains as the constraints ask. */
export function spread<T extends Located>(
  constraints: readonly SpreadConstraint[],
  ranked: readonly T[],
  wanted: number,
  isSelected: (cluster: T) => boolean,
): T[] {
  const count = Math.min(wanted, ranked.length);
  if (constraints.length === 0 || (count === ranked.length && !constraints.some(isStrict)))
    return ranked.slice(0, count);
  const even = extend(constraints, ranked, count, []);
  if (even.length === count) return even;
  // DoNotSchedule stops additions only. Otherwise the first cluster of a new zone would evict most of the others.
  return extend(constraints, ranked, count, ranked.filter(isSelected).slice(0, count));
}
