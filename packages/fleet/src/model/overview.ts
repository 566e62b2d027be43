import type { ClusterManagementAddOn } from "@spokewise/api";
import { countStates, worstFirst } from "./states.js";
import { byName } from "./table.js";
import type { AddonRow, ClusterRow, DefinitionRow, MatrixRow, Overview, Problem, Subject, WorkRow } from "./views.js";

/** Rows of a fleet: all of them, or those that one user may see. */
export interface FleetRows {
  clusters: readonly ClusterRow[];
  addons: readonly AddonRow[];
  works: readonly WorkRow[];
  definitions: readonly ClusterManagementAddOn[];
}

/** Every addon that is defined or enabled somewhere, with its states across the fleet. */
export function definitionRows({ addons, definitions }: Pick<FleetRows, "addons" | "definitions">): DefinitionRow[] {
  const rows = new Map<string, DefinitionRow>();
  for (const { metadata, spec } of definitions) {
    const { displayName, description } = spec.addOnMeta ?? {};
    rows.set(metadata.name, {
      name: metadata.name,
      displayName,
      description,
      install: spec.installStrategy?.type ?? "Manual",
      counts: countStates([]),
    });
  }
  for (const { name, state } of addons) {
    const row = rows.get(name) ?? { name, install: "Undefined", counts: countStates([]) };
    rows.set(name, row);
    row.counts[state]++;
  }
  return [...rows.values()].sort((a, b) => byName(a.name, b.name));
}

export function matrixRows({ clusters, addons }: Pick<FleetRows, "clusters" | "addons">): MatrixRow[] {
  const rows = new Map(
    clusters.map((row): [string, MatrixRow] => [row.name, { ...row, clusterState: row.state, addons: [] }]),
  );
  for (const addon of addons) {
    const row = rows.get(addon.cluster);
    row?.addons.push(addon);
    if (row && worstFirst(addon, row) < 0) row.state = addon.state;
  }
  return [...rows.values()];
}

/** What needs a look, worst first. A cause is listed once: not again for all that is on its cluster, or on each cluster alike. */
export function problemsOf({ clusters, addons, works }: Omit<FleetRows, "definitions">): Problem[] {
  const unheard = new Set(
    clusters.filter(({ state }) => ["offline", "waiting", "failed"].includes(state)).map(({ name }) => name),
  );
  const troubled = ({ state }: ClusterRow): boolean => state !== "healthy" && state !== "progressing";
  const own = <Row extends AddonRow>(rows: readonly Row[]): Row[] =>
    rows.filter((row) => troubled(row) && !unheard.has(row.cluster));
  const ownAddons = own(addons);
  const listed = new Set(ownAddons.map(({ cluster, name }) => `${cluster}/${name}`));

  const problems = new Map<string, Problem>();
  function add(kind: Subject["kind"], cluster: string, { name, state, summary, lastReport }: ClusterRow): void {
    const key = `${kind}/${name}/${state}`;
    const first = problems.get(key);
    if (first) first.alike++;
    else problems.set(key, { subject: { kind, cluster, name }, state, summary, lastReport, alike: 0 });
  }
  for (const row of clusters.filter(troubled)) add("cluster", row.name, row);
  for (const row of ownAddons) add("addon", row.cluster, row);
  for (const row of own(works)) if (!listed.has(`${row.cluster}/${row.addon}`)) add("work", row.cluster, row);
  return [...problems.values()].sort((a, b) => worstFirst(a, b) || b.alike - a.alike);
}

export function overviewOf(rows: FleetRows): Overview {
  return {
    clusters: countStates(rows.clusters),
    addons: countStates(rows.addons),
    works: countStates(rows.works),
    definitions: definitionRows(rows),
    problems: problemsOf(rows),
  };
}
