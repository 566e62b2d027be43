import { isRecord, type JsonObject } from "@spokewise/api";
import { fieldOf, isAtomic, ListKeys, mapFields, type FieldSet } from "./field-set.js";

/** Who has a say in one place of an object. */
export interface Claims {
  /** What any manager owns. */
  all: FieldSet | undefined;
  /** What earlier manifests set. */
  ours: FieldSet | undefined;
  /** What other works want here. */
  others: readonly unknown[];
}

const within = ({ all, ours }: Claims, key: string, others: unknown[]): Claims => ({
  all: all?.[key],
  ours: ours?.[key],
  others: others.filter((other) => other != null),
});

/**
 * `live` with what is wanted written over it, and without what we once set and nobody wants any more.
 * That takes out the server's defaults too, which count as ours. The server fills them in again.
 */
export function merge(wanted: unknown, live: unknown, claims: Claims): unknown {
  if (wanted == null) return withoutOurs(live, claims) ?? wanted;
  if (isRecord(wanted) && isRecord(live) && !isAtomic(claims.all)) return mergeMap(wanted, live, claims);
  if (Array.isArray(wanted) && Array.isArray(live)) return mergeList(wanted, live, claims);
  return wanted;
}

function withoutOurs(live: unknown, claims: Claims): unknown {
  if (!claims.ours) return live;
  if (isAtomic(claims.all) || typeof live !== "object" || !live) return claims.others.length > 0 ? live : undefined;
  const rest = isRecord(live) ? mergeMap({}, live, claims) : mergeList([], live as unknown[], claims);
  return Object.keys(rest).length > 0 ? rest : undefined;
}

function mergeMap(wanted: JsonObject, live: JsonObject, claims: Claims): JsonObject {
  return mapFields(new Set([...Object.keys(live), ...Object.keys(wanted)]), (name) => {
    const others = claims.others.map((other) => fieldOf(other, name));
    return merge(fieldOf(wanted, name), fieldOf(live, name), within(claims, `f:${name}`, others));
  });
}

function mergeList(wanted: unknown[], live: unknown[], claims: Claims): unknown[] {
  const keys = new ListKeys(claims.all);
  if (keys.atomic) return wanted;
  const claimsOn = (item: unknown): Claims => {
    const others = claims.others.flat().filter((other) => keys.same(other, item));
    return within(claims, keys.keyOf(item), others);
  };
  const pairs = keys.pair(wanted, live);
  const merged = pairs.map((at, index) =>
    at < 0 ? wanted[index] : merge(wanted[index], live[at], claimsOn(live[at])),
  );
  // Other writers' items keep their place, since the order of init containers and variables matters.
  for (const [at, item] of live.entries()) {
    const { ours, others } = claimsOn(item);
    if (!pairs.includes(at) && (!ours || others.length > 0)) merged.splice(at, 0, item);
  }
  return merged;
}
