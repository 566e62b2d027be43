import { parseQuantity, type Node, type Pod } from "@spokewise/api";

export interface Resources {
  cpu: number;
  memory: number;
}

/** What is taken on one node, in cores and bytes. */
export interface Load extends Resources {
  node: string;
}

export const HISTORY_SIZE = 20;

type Quantities = Record<string, string> | undefined;

const each = (amount: (resource: keyof Resources) => number): Resources => ({
  cpu: amount("cpu"),
  memory: amount("memory"),
});
const sum = (items: readonly Resources[]): Resources =>
  each((key) => items.reduce((total, item) => total + item[key], 0));

export const resourcesIn = (quantities: Quantities): Resources =>
  each((key) => parseQuantity(quantities?.[key] ?? 0) ?? 0);

/** What the scheduler sets aside for a pod. Init containers run one at a time, except those that stay as sidecars. */
export function requestsOf({ spec }: Pod): Resources {
  const requests = (container: { resources?: { requests?: Quantities } }): Resources =>
    resourcesIn(container.resources?.requests);
  const initial = spec?.initContainers ?? [];
  const sidecars = initial.filter(({ restartPolicy }) => restartPolicy === "Always");
  const needs = [
    sum([...(spec?.containers ?? []), ...sidecars].map(requests)),
    ...initial.map(requests),
    requests(spec ?? {}),
  ];
  return sum([each((key) => Math.max(...needs.map((need) => need[key]))), resourcesIn(spec?.overhead)]);
}

/** The share of these nodes that is in use, from 0 to 1. With no capacity to measure against, there is no sample. */
export function shareInUse(nodes: readonly Node[], loads: readonly Load[]): Resources | undefined {
  const names = new Set(nodes.map(({ metadata }) => metadata.name));
  const allocatable = sum(nodes.map(({ status }) => resourcesIn(status?.allocatable)));
  if (allocatable.cpu <= 0 || allocatable.memory <= 0) return undefined;
  const used = sum(loads.filter(({ node }) => names.has(node)));
  return each((key) => Math.min(used[key] / allocatable[key], 1));
}

export const withSample = (history: readonly Resources[], sample: Resources): Resources[] =>
  [...history, sample].slice(-HISTORY_SIZE);

/** The mean of the samples on the scale of placements: 100 is all free, and -100 is full. No samples, no score. */
export function freeScores(history: readonly Resources[]): Resources | undefined {
  if (history.length === 0) return undefined;
  const total = sum(history);
  return each((key) => Math.round(100 - (200 * total[key]) / history.length) || 0);
}
