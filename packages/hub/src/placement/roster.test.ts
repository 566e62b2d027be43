import { expect, test } from "@jest/globals";
import fc from "fast-check";
import type { ManagedCluster } from "@spokewise/api";
import {
  at,
  cluster,
  EVERY_CLUSTER,
  fleetView,
  labelled,
  names,
  NOW,
  placement,
} from "../../test/placement-objects.js";
import { Roster } from "./roster.js";
import { compileRules } from "./rules.js";
import { scopeOf } from "./scope.js";
import { byName } from "./selection.js";

const spec = { ...labelled({ tier: "main" }), tolerations: [{ operator: "Exists", tolerationSeconds: 10 }] };
const rules = await compileRules(placement(spec));
const scope = scopeOf(spec, ["all"], () => EVERY_CLUSTER);
const judged = (roster: Roster, now = NOW) => [...roster.refresh(now)].length;

test("one cluster's change judges that cluster alone, and counts only if its verdict changes", () => {
  let clusters = names(1000).map((name) => cluster(name, { tier: "main" }));
  const roster = new Roster(
    rules,
    scope,
    fleetView(() => clusters),
  );
  expect(judged(roster)).toBe(1000);
  const { revision } = roster;

  clusters = clusters.with(7, cluster("c0007", { tier: "main", owner: "ops" }));
  roster.touch("c0007");
  expect([judged(roster), roster.revision]).toEqual([1, revision]);
  clusters = clusters.with(7, cluster("c0007"));
  roster.touch("c0007");
  expect([judged(roster), roster.revision]).toEqual([1, revision + 1]);
});

test("after any changes and any time, the roster equals one made afresh", () => {
  const state = fc.constantFrom("main", "other", "tainted", "gone");
  const steps = fc.array(fc.tuple(fc.constantFrom(..."abcd"), state, fc.nat(8)), { maxLength: 30 });
  const property = fc.property(steps, (changes) => {
    let clusters: ManagedCluster[] = [];
    let seconds = 0;
    const view = fleetView(() => clusters);
    const roster = new Roster(rules, scope, view);
    for (const [name, state, elapsed] of changes) {
      const taints = state === "tainted" ? [{ key: "k", effect: "NoSelect" as const, timeAdded: at(seconds) }] : [];
      clusters = clusters.filter(({ metadata }) => metadata.name !== name);
      if (state !== "gone")
        clusters.push(cluster(name, { tier: state === "other" ? state : "main" }, { spec: { taints } }));
      roster.touch(name);
      seconds += elapsed;
      const fresh = new Roster(rules, scope, view);
      for (const each of [roster, fresh]) judged(each, NOW + seconds * 1000);
      expect(roster.candidates.sort(byName)).toEqual(fresh.candidates.sort(byName));
      expect(roster.hasMembers).toBe(clusters.length > 0);
      expect(roster.expiresAt).toBeLessThanOrEqual(fresh.expiresAt);
      expect(roster.expiresAt).toBeGreaterThan(NOW + seconds * 1000);
    }
  });
  fc.assert(property, { seed: 6 });
});
