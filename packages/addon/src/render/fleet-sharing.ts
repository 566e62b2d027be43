// Every cluster gives a chart another `clusterName`, so caching by input alone would run Helm once for each.
import { LRUCache } from "lru-cache";
import type { Outcome } from "./render-cache.js";
import { actionsOf } from "./template-actions.js";

// `.Values` as a whole, and not one key of it that is spelled out.
const KEY_LOOKUP = /\b(index|get|hasKey)\s+[$\w.]*\.Values\s+"\w[\w./-]*"/g;
const ALL_VALUES = /\bValues\b(?!\.(?!(AsMap|Encode|PathValue|Table|YAML)\b)\w)/;
// A generated password or key must never be the same on two clusters.
const UNREPEATABLE = /(?<![\w.$])(rand[A-Z]\w*|gen[A-Z]\w*|uuidv4|shuffle|bcrypt|htpasswd|encryptAES|now|ago)\b/;

/** Whether a file or value, which `tpl` can run too, could make the output differ between clusters. */
export const mayVaryByCluster = (text: string): boolean =>
  text.includes("clusterName") ||
  actionsOf(text).some((action) => ALL_VALUES.test(action.replace(KEY_LOOKUP, "")) || UNREPEATABLE.test(action));

/** For each input apart from the name, the first two clusters that asked. */
const witnesses = new LRUCache<string, string[]>({ max: 4096 });

/**
 * For a chart whose text shows no way to vary. Reading cannot rule out `toJson $`, so two clusters are rendered for
 * real, and the others take their result only if it is the same. That never costs a run that was not due anyway.
 */
export async function shareAcrossClusters(
  key: string,
  cluster: string,
  renderFor: (cluster: string) => Promise<Outcome>,
): Promise<Outcome> {
  const first = witnesses.get(key) ?? [];
  witnesses.set(key, first);
  if (first.length < 2 && !first.includes(cluster)) first.push(cluster);
  if (first.includes(cluster)) return renderFor(cluster);
  const [a, b] = await Promise.all(first.map(renderFor));
  return a && a.json === b?.json && a.error?.message === b?.error?.message ? a : renderFor(cluster);
}
