// Who holds which port, as a ConfigMap stores it: a key for each pool, with a JSON object from owner to port.
import { describe, isRecord, SpokewiseError, type ConfigMap } from "@spokewise/api";

export interface Ledger {
  pools: Map<string, Map<string, number>>;
  /** The owners that a sweep is about to remove, each with that sweep's ID. */
  doubted: Map<string, string>;
}

/** No pool can have this name. */
const DOUBTED_KEY = "_doubted";

export const isPort = (value: unknown): value is number =>
  typeof value === "number" && Number.isInteger(value) && value >= 1 && value <= 65_535;

const isText = (value: unknown): value is string => typeof value === "string";

function entriesOf<Value>(map: ConfigMap, key: string, fits: (value: unknown) => value is Value): Map<string, Value> {
  try {
    const parsed: unknown = JSON.parse(map.data?.[key]?.trim() || "{}");
    if (isRecord(parsed) && Object.values(parsed).every(fits)) {
      return new Map(Object.entries(parsed as Record<string, Value>));
    }
  } catch {
    // The same advice serves for text that is no JSON.
  }
  const message =
    `The key "${key}" of ${describe(map)} is not a JSON object such as {"owner": 50000}, so it is unknown which ports ` +
    "are free. Nothing was changed. Correct the key, or remove it to free its ports.";
  throw new SpokewiseError("PORT_POOL_DAMAGED", message);
}

export function readLedger(map: ConfigMap): Ledger {
  const names = Object.keys(map.data ?? {}).filter((key) => key !== DOUBTED_KEY);
  return {
    pools: new Map(names.map((name) => [name, entriesOf(map, name, isPort)])),
    doubted: entriesOf(map, DOUBTED_KEY, isText),
  };
}

export function ledgerData({ pools, doubted }: Ledger): Record<string, string> {
  const filled = [...pools, [DOUBTED_KEY, doubted] as const].filter(([, entries]) => entries.size > 0);
  return Object.fromEntries(
    filled.map(([key, entries]) => [key, JSON.stringify(Object.fromEntries<unknown>(entries), undefined, 1)]),
  );
}

/** Ports of every pool count as taken, since a range may have moved onto those that another pool gave out. */
export function freePort({ pools }: Ledger, first: number, last: number): number | undefined {
  const taken = new Set([...pools.values()].flatMap((pool) => [...pool.values()]));
  for (let port = first; port <= last; port++) if (!taken.has(port)) return port;
  return undefined;
}
