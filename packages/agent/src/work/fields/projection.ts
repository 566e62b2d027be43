import { isRecord } from "@spokewise/api";
import { extract, fieldOf, isAtomic, ListKeys, mapFields, type FieldSet } from "./field-set.js";

/** Stands in a manifest for a value that is left to the spoke. */
export class Ignored {
  constructor(readonly value: unknown) {}

  toJSON(): string {
    return "(ignored)";
  }
}

const plain = (item: unknown): unknown => (item instanceof Ignored ? item.value : item);

/**
 * What `live` holds in the places that `wanted` speaks of. While this stays as our last write left it, nothing has
 * drifted, whatever the server has defaulted, normalised or let a webhook change.
 */
export function project(wanted: unknown, live: unknown, fields: FieldSet | undefined, whole = false): unknown {
  if (wanted instanceof Ignored) return undefined;
  if (wanted == null) return whole ? live : undefined;
  if (isRecord(wanted) && isRecord(live)) {
    const all = whole || isAtomic(fields);
    return mapFields(Object.keys(all ? live : wanted), (name) =>
      project(fieldOf(wanted, name), fieldOf(live, name), fields?.[`f:${name}`], all),
    );
  }
  if (!Array.isArray(wanted) || !Array.isArray(live)) return live;
  const keys = new ListKeys(fields);
  if (keys.atomic) return live.map((item, index) => project(wanted[index], item, undefined, true));
  const pairs = keys.pair(wanted.map(plain), live);
  return live
    .map((item, at) => project(wanted[pairs.indexOf(at)], item, fields?.[keys.keyOf(item)]))
    .filter((item) => item !== undefined);
}

/**
 * `wanted` with the spoke's values in its ignored places, as far as `ours` still covers them. An apply that left
 * those out would delete them, and one that named the rest would claim them.
 */
export function fillIgnored(wanted: unknown, live: unknown, ours: FieldSet | undefined, all = ours): unknown {
  if (wanted instanceof Ignored) return extract(live, ours);
  if (typeof wanted !== "object" || !wanted) return wanted;
  // Inside something that is replaced as a whole, every value has to be sent.
  const whole = isAtomic(all) ? all : undefined;
  if (isRecord(wanted)) {
    return mapFields(Object.keys(wanted), (name) =>
      fillIgnored(wanted[name], fieldOf(live, name), whole ?? ours?.[`f:${name}`], whole ?? all?.[`f:${name}`]),
    );
  }
  const [items, liveItems] = [wanted as unknown[], Array.isArray(live) ? (live as unknown[]) : []];
  const keys = new ListKeys(all);
  const pairs = keys.atomic ? [...items.keys()] : keys.pair(items.map(plain), liveItems);
  return pairs
    .map((at, index) => {
      const [item, liveItem] = [items[index], liveItems[at]];
      // A new item has nothing on the spoke to keep, and may be invalid without its ignored fields.
      if (liveItem === undefined && !(item instanceof Ignored)) return withIgnored(item);
      const key = keys.keyOf(liveItem);
      return fillIgnored(item, liveItem, whole ?? ours?.[key], whole ?? all?.[key]);
    })
    .filter((item) => item !== undefined);
}

function withIgnored(marked: unknown): unknown {
  const value = plain(marked);
  if (Array.isArray(value)) return value.map(withIgnored);
  return isRecord(value) ? mapFields(Object.keys(value), (name) => withIgnored(value[name])) : value;
}
