import { expect, test } from "@jest/globals";
import fc from "fast-check";
import type { PlacementSpec } from "@spokewise/api";
import { BY_IDLE, cluster, grouped, names, Scheduling, score } from "../../test/placement-objects.js";
import { clustersOf, readDecisions } from "./decision-groups.js";

const read = ({ placement, pages }: Scheduling) => readDecisions(placement.metadata, placement, pages);
const shape = (scheduling: Scheduling) =>
  read(scheduling).groups.map(({ name, clusters }) => `${name}:${clusters.join("")}`);
const fleet = (count: number) => names(count).map((name) => cluster(name));
const letters = (all: string, canaries = "") =>
  [...all].map((name) => cluster(name, canaries.includes(name) ? { tier: "canary" } : {}));

test.each<[string, PlacementSpec, string[]]>([
  ["one group by default", {}, [":abcde"]],
  ["a size of 0 is no size", grouped(0), [":abcde"]],
  ["a count", grouped(2), [":ab", ":cd", ":e"]],
  ["a count in quotes", grouped("3"), [":abc", ":de"]],
  ["a percentage, rounded up", grouped("50%"), [":abc", ":de"]],
  ["named groups come first and are cut too", grouped(2, "canary"), ["canary:bd", "canary:e", ":ac"]],
  ["a group that matches nothing takes no index", grouped(undefined, "none", "canary"), ["canary:bde", ":ac"]],
])("%s", async (_, spec, want) => {
  const scheduling = new Scheduling(spec, letters("abcde", "bde"));
  await scheduling.run();
  expect(shape(scheduling)).toEqual(want);
});

test("pages hold 100 clusters, never span groups, and are numbered on from 1", async () => {
  const scheduling = new Scheduling(grouped(150), fleet(250));
  const { status } = await scheduling.run();
  expect(status.decisionGroups?.map(({ decisions }) => decisions)).toEqual([
    ["web-decision-1", "web-decision-2"],
    ["web-decision-3"],
  ]);
  expect(scheduling.pages.map((page) => clustersOf(page).length)).toEqual([100, 50, 100]);
});

test("with nothing selected there is one empty page", async () => {
  const scheduling = new Scheduling({}, fleet(250));
  await scheduling.run();
  scheduling.clusters = [];
  await scheduling.run();
  expect(scheduling.pages).toMatchObject([{ metadata: { name: "web-decision-1" }, status: { decisions: [] } }]);
  expect(read(scheduling).doubt).toBeUndefined();
});

test("a name that another object has is skipped", async () => {
  const scheduling = new Scheduling({}, fleet(1));
  scheduling.others = [{ apiVersion: "", kind: "", metadata: { name: "web-decision-1" } }];
  expect((await scheduling.run()).status.decisionGroups?.[0]?.decisions).toEqual(["web-decision-2"]);
});

test.each<PlacementSpec>([{}, grouped(300), grouped("25%"), { numberOfClusters: 2000 }])(
  "a cluster that joins or leaves costs one write under %j",
  async (spec) => {
    const scheduling = new Scheduling(spec, fleet(1050));
    await scheduling.run();
    scheduling.clusters = [cluster("a-newcomer"), ...scheduling.clusters];
    expect((await scheduling.run()).writes).toHaveLength(1);
    scheduling.clusters = scheduling.clusters.toSpliced(1, 1);
    expect((await scheduling.run()).writes).toHaveLength(1);
  },
);

test("the first canary renumbers the later groups and moves nobody, wherever the writes stop", async () => {
  for (let done = 0; done <= 6; done++) {
    const scheduling = new Scheduling(grouped(150, "canary"), fleet(300));
    await scheduling.run();
    const before = shape(scheduling);
    scheduling.clusters = [...letters("a", "a"), ...scheduling.clusters];
    for (const write of (await scheduling.plan()).writes.slice(0, done)) scheduling.apply(write);
    await scheduling.run();
    expect(shape(scheduling)).toEqual(["canary:a", ...before]);
  }
});

test("a new group size regroups by name", async () => {
  const scheduling = new Scheduling(grouped(1), letters("abcd"));
  await scheduling.run();
  scheduling.edit(grouped(3));
  await scheduling.run();
  expect(shape(scheduling)).toEqual([":abc", ":d"]);
  expect(scheduling.pages.map(({ metadata }) => metadata.name).sort()).toEqual(["web-decision-1", "web-decision-2"]);
});

test("sortBy Score orders a group across its pages, ties by name", async () => {
  const scheduling = new Scheduling({ sortBy: "Score", prioritizerPolicy: BY_IDLE }, fleet(102));
  scheduling.scores = [score("c0101", 50), score("c0000", -1)];
  await scheduling.run();
  expect(scheduling.pages.flatMap(clustersOf)).toEqual(["c0101", ...names(101).slice(1), "c0000"]);
});

const sizes = fc.constantFrom<number | string | undefined>(undefined, 7, 100, 130, "30%", "50%");

/** A fleet of up to 320 clusters in which membership, tier and score are all scrambled by the salt. */
const worlds = fc.record(
  { count: fc.integer({ min: 0, max: 320 }), salt: fc.integer({ min: 1, max: 96 }) },
  { noNullPrototype: true },
);
function populate(scheduling: Scheduling, { count, salt }: { count: number; salt: number }) {
  const mixed = names(count)
    .map((name, n) => ({ name, mix: (n * salt) % 97 }))
    .filter(({ mix }) => mix % 11 > 0);
  scheduling.clusters = mixed.map(({ name, mix }) => cluster(name, { tier: ["canary", "early"][mix % 5] ?? "main" }));
  scheduling.scores = mixed.slice(0, 60).map(({ name, mix }) => score(name, mix - 48));
}

test("a cluster that stays selected is in some page after every write, also across crashes", async () => {
  const specs = fc
    .tuple(
      sizes,
      fc.shuffledSubarray(["canary", "early", "canary"]),
      fc.boolean(),
      fc.option(fc.nat(300), { nil: undefined }),
    )
    .map(([size, tiers, sorted, numberOfClusters]): PlacementSpec => ({
      ...grouped(size, ...tiers),
      ...(sorted && { sortBy: "Score", prioritizerPolicy: BY_IDLE, scoreRateLimit: "0s" }),
      numberOfClusters,
    }));
  const rounds = fc.array(fc.tuple(worlds, fc.option(specs), fc.option(fc.nat(12), { freq: 2 })), {
    minLength: 2,
    maxLength: 6,
  });
  let moved = 0;
  const property = fc.asyncProperty(specs, rounds, async (first, steps) => {
    const scheduling = new Scheduling(first, []);
    const homes = () =>
      new Map(scheduling.pages.flatMap((page) => clustersOf(page).map((name) => [name, page.metadata.name])));
    for (const [world, spec, crashAfter] of steps) {
      populate(scheduling, world);
      if (spec) scheduling.edit(spec);
      const before = homes();
      const { writes, selected } = await scheduling.plan();
      const staying = selected.filter((name) => before.has(name));
      for (const write of writes.slice(0, crashAfter ?? undefined)) {
        scheduling.apply(write);
        const now = homes();
        expect(staying.filter((name) => !now.has(name))).toEqual([]);
      }
      const after = homes();
      moved += staying.filter((name) => after.get(name) !== before.get(name)).length;
    }
    const { selected } = await scheduling.run();
    expect(scheduling.pages.flatMap(clustersOf).sort()).toEqual(selected);
    expect(Math.max(...scheduling.pages.map((page) => clustersOf(page).length))).toBeLessThanOrEqual(100);
    expect(read(scheduling).doubt).toBeUndefined();
    expect((await scheduling.run()).writes).toEqual([]);
  });
  await fc.assert(property, { seed: 6, numRuns: 150 });
  expect(moved).toBeGreaterThan(1000);
});

test("clusters that join move no other cluster to another group, and no group outgrows its size", async () => {
  const property = fc.asyncProperty(sizes, worlds, fc.integer({ min: 1, max: 30 }), async (size, world, every) => {
    const scheduling = new Scheduling(grouped(size, "canary"), []);
    populate(scheduling, world);
    const all = scheduling.clusters;
    scheduling.clusters = all.filter((_, n) => n % (every + 1) > 0);
    await scheduling.run();
    const before = read(scheduling);
    scheduling.clusters = all;
    await scheduling.run();
    const after = read(scheduling).groups.map(({ clusters }) => clusters);
    const oldTimers = after.map((clusters) => clusters.filter((name) => before.groupOf.has(name)));
    expect(oldTimers.filter(({ length }) => length > 0)).toEqual(before.groups.map(({ clusters }) => clusters));
    const limit = typeof size === "string" ? Math.ceil((all.length * parseInt(size)) / 100) : (size ?? all.length);
    expect(after.filter(({ length }) => length > limit)).toEqual([]);
  });
  await fc.assert(property, { seed: 6 });
});
