import { describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import type { ManagedCluster, PlacementSpec, SpreadConstraint, Taint } from "@spokewise/api";
import { at, BY_IDLE, cel, cluster, labelled, NOW, Scheduling, score } from "../../test/placement-objects.js";

const selected = async (spec: PlacementSpec, clusters: ManagedCluster[]) =>
  (await new Scheduling(spec, clusters).run()).selected;

describe("predicates", () => {
  const clusters = [
    cluster("a", { tier: "canary" }, { status: { clusterClaims: [{ name: "cloud", value: "aws" }] } }),
    cluster("b", { tier: "main" }, { status: { version: { kubernetes: "v1.31.2" } } }),
    cluster("c", {}, { status: { clusterClaims: [{ name: "info", value: '{"gpus":2}' }] } }),
    cluster("d", {}, { metadata: { name: "d", deletionTimestamp: at(0) } }),
  ];
  const claimSelector = { matchExpressions: [{ key: "cloud", operator: "In", values: ["aws"] }] };
  const main = { matchLabels: { tier: "main" } };

  test.each<[string, PlacementSpec, string]>([
    ["none admit all but a cluster that is being deleted", {}, "abc"],
    ["labels", labelled({ tier: "main" }), "b"],
    ["claims", { predicates: [{ requiredClusterSelector: { claimSelector } }] }, "a"],
    [
      "the parts of one must all match",
      { predicates: [{ requiredClusterSelector: { claimSelector, labelSelector: main } }] },
      "",
    ],
    [
      "any one is enough",
      { predicates: [{ requiredClusterSelector: { claimSelector } }, ...labelled({ tier: "main" }).predicates] },
      "ab",
    ],
    ["an expression that fails drops only that cluster", cel('managedCluster.metadata.labels["tier"] != "main"'), "a"],
    ["every expression must hold", cel("true", 'managedCluster.metadata.name > "a"'), "bc"],
    ["only true admits", cel("managedCluster.metadata.name"), ""],
    [
      "parseJSON",
      cel('managedCluster.status.clusterClaims.exists(c, c.name == "info" && c.value.parseJSON().gpus > 1)'),
      "c",
    ],
    [
      "Kubernetes' libraries",
      cel('semver(managedCluster.status.version.kubernetes, true).isGreaterThan(semver("1.30.0"))'),
      "b",
    ],
  ])("%s", async (_, spec, want) => {
    expect(await selected(spec, clusters)).toEqual([...want]);
  });

  test("a placement's expressions share one cost limit for each cluster", async () => {
    const text = cluster("a", {}, { metadata: { name: "a", annotations: { text: "x".repeat(100_000) } } });
    const costly = "!managedCluster.metadata.annotations.text.contains('y')";
    expect(await selected(cel(...Array(20).fill(costly)), [text])).toEqual(["a"]);
    expect(await selected(cel(...Array(200).fill(costly)), [text])).toEqual([]);
  });

  test("an expression reads the cluster's own scores", async () => {
    const spec = cel('managedCluster.scores("load").exists(s, s.name == "idle" && s.value > 10)');
    const scheduling = Object.assign(new Scheduling(spec, clusters), { scores: [score("a", 5), score("b", 50)] });
    expect((await scheduling.run()).selected).toEqual(["b"]);
  });
});

describe("taints", () => {
  const tainted = (taint: Partial<Taint>, name = "a") =>
    cluster(
      name,
      {},
      { spec: { taints: [{ key: "k", value: "v", effect: "NoSelect", timeAdded: at(-60), ...taint }] } },
    );
  const exists = { key: "k", operator: "Exists" };

  test.each<[string, Partial<Taint>, PlacementSpec["tolerations"], number | undefined]>([
    ["NoSelect needs a toleration", {}, [], undefined],
    ["so does NoSelectIfNew", { effect: "NoSelectIfNew" }, [], undefined],
    ["PreferNoSelect does not", { effect: "PreferNoSelect" }, [], Infinity],
    ["Equal compares values", {}, [{ key: "k", value: "v" }], Infinity],
    ["another value does not cover it", {}, [{ key: "k", value: "w" }], undefined],
    ["nor does another effect", {}, [{ ...exists, effect: "PreferNoSelect" }], undefined],
    ["an empty key covers all", {}, [{ operator: "Exists" }], Infinity],
    ["the last second counts", {}, [{ ...exists, tolerationSeconds: 61 }], 1],
    ["and then it is over", {}, [{ ...exists, tolerationSeconds: 60 }], undefined],
    ["the longest one holds", {}, [70, 90].map((tolerationSeconds) => ({ ...exists, tolerationSeconds })), 30],
    ["a taint not yet stamped is new", { timeAdded: null }, [{ ...exists, tolerationSeconds: 5 }], 5],
  ])("%s", async (_, taint, tolerations, seconds) => {
    const plan = await new Scheduling({ tolerations }, [tainted(taint)]).run();
    expect(plan.selected.length > 0 ? (plan.expiresAt - NOW) / 1000 : undefined).toBe(seconds);
  });

  test("NoSelectIfNew spares a cluster that is selected already", async () => {
    const scheduling = new Scheduling({}, [cluster("a")]);
    await scheduling.run();
    scheduling.clusters = ["a", "b"].map((name) => tainted({ effect: "NoSelectIfNew" }, name));
    expect((await scheduling.run()).selected).toEqual(["a"]);
  });

  test("PreferNoSelect puts a cluster last, unless it is tolerated", async () => {
    const clusters = [tainted({ effect: "PreferNoSelect" }), cluster("b")];
    expect(await selected({ numberOfClusters: 1 }, clusters)).toEqual(["b"]);
    expect(await selected({ numberOfClusters: 1, tolerations: [exists] }, clusters)).toEqual(["a"]);
  });
});

describe("scores", () => {
  const exactly = (builtIn: string, weight = 1): PlacementSpec => ({
    prioritizerPolicy: { mode: "Exact", configurations: [{ scoreCoordinate: { type: "BuiltIn", builtIn }, weight }] },
  });
  const totals = async (scheduling: Scheduling) => {
    await scheduling.run();
    return scheduling.pages[0]?.status?.decisions.map((decision) => decision.score);
  };
  const abc = [..."abc"].map((name) => cluster(name));

  test("allocatable resources are scaled between the least and the most", async () => {
    const having = (name: string, memory: string) =>
      cluster(name, {}, { status: { allocatable: { memory }, capacity: { memory } } });
    const clusters = [having("a", "1Gi"), having("b", "2048Mi"), having("c", "5Gi"), cluster("d")];
    expect(await totals(new Scheduling(exactly("ResourceAllocatableMemory", -2), clusters))).toEqual([
      200, 100, -200, 0,
    ]);
    expect(await totals(new Scheduling(exactly("ResourceAllocatableMemory"), clusters.slice(2)))).toEqual([100, 0]);
  });

  test("Balance counts the decisions of other placements", async () => {
    const scheduling = new Scheduling(exactly("Balance"), abc);
    scheduling.others = ["ab", "a", "a", "a"].map((held, n) => ({
      ...{ apiVersion: "", kind: "", metadata: { name: `other-${n}` } },
      status: { decisions: [...held].map((clusterName) => ({ clusterName, reason: "" })) },
    }));
    expect(await totals(scheduling)).toEqual([-100, 50, 100]);
  });

  test("Steady keeps a selection when a cluster that sorts first joins", async () => {
    const scheduling = new Scheduling({ numberOfClusters: 1 }, abc.slice(1));
    await scheduling.run();
    scheduling.clusters = abc;
    expect(await scheduling.run()).toMatchObject({ selected: ["b"], writes: [] });
  });

  test("an addon's score counts until validUntil, and as 0 after it", async () => {
    const scheduling = new Scheduling({ numberOfClusters: 1, prioritizerPolicy: BY_IDLE }, abc);
    scheduling.scores = [score("b", 10), score("c", 90, at(30))];
    expect(await scheduling.run()).toMatchObject({ selected: ["c"], expiresAt: NOW + 30_000 });
    scheduling.now += 30_000;
    expect(await scheduling.run()).toMatchObject({ selected: ["b"], expiresAt: Infinity });
  });

  test("recorded scores follow no faster than scoreRateLimit, unless the spec is edited", async () => {
    const spec = { prioritizerPolicy: BY_IDLE, scoreRateLimit: "2m" };
    const scheduling = Object.assign(new Scheduling(spec, [cluster("a")]), { scores: [score("a", 1)] });
    await scheduling.run();
    Object.assign(scheduling, { scores: [score("a", 2)], now: NOW + 119_000 });
    expect(await scheduling.run()).toMatchObject({ writes: [], dueAt: NOW + 120_000 });
    scheduling.now += 1000;
    expect(await totals(scheduling)).toEqual([2]);
    expect(scheduling.placement.status?.lastScoreUpdateTime).toBe(at(120));
    scheduling.scores = [score("a", 3)];
    scheduling.edit({ ...spec, numberOfClusters: 1 });
    expect(await totals(scheduling)).toEqual([3]);
  });
});

describe("spreadPolicy", () => {
  const zoned = (list: string) =>
    list.split(" ").map((name) => cluster(name, name[0] === "_" ? {} : { zone: name[0] }));
  const by = (topologyKey: string, rest: Partial<SpreadConstraint> = {}): SpreadConstraint => ({
    ...{ topologyKey, topologyKeyType: "Label" },
    ...rest,
  });
  const spreading = (numberOfClusters: number | undefined, ...spreadConstraints: SpreadConstraint[]) => ({
    numberOfClusters,
    spreadPolicy: { spreadConstraints },
  });
  const strict = by("zone", { whenUnsatisfiable: "DoNotSchedule" });

  test.each<[string, PlacementSpec, string]>([
    ["zones take turns", spreading(2, by("zone")), "a1 b1"],
    ["maxSkew allows a lead", spreading(2, by("zone", { maxSkew: 2 })), "a1 a2"],
    ["ScheduleAnyway fills up regardless", spreading(5, by("zone")), "_1 a1 a2 a3 b1"],
    ["DoNotSchedule stops short", spreading(5, strict), "a1 a2 b1"],
    ["also without a number", spreading(undefined, strict), "a1 a2 b1"],
  ])("%s", async (_, spec, want) => {
    expect(await selected(spec, zoned("_1 a1 a2 a3 a4 b1"))).toEqual(want.split(" "));
  });

  test("an earlier constraint outweighs a later one, and claims serve too", async () => {
    const placed = (name: string, zone: string, value: string) =>
      cluster(name, { zone }, { status: { clusterClaims: [{ name: "cloud", value }] } });
    const clusters = [placed("a", "1", "x"), placed("b", "1", "y"), placed("c", "2", "x")];
    const cloud = by("cloud", { topologyKeyType: "Claim" });
    expect(await selected(spreading(2, by("zone"), cloud), clusters)).toEqual(["a", "c"]);
    expect(await selected(spreading(2, cloud, by("zone")), clusters)).toEqual(["a", "b"]);
  });

  test("the first cluster of a new zone evicts nobody", async () => {
    const scheduling = new Scheduling(spreading(undefined, strict), zoned("a1 a2 a3 a4"));
    await scheduling.run();
    scheduling.clusters = zoned("a0 a1 a2 a3 a4 b1");
    expect((await scheduling.run()).selected).toEqual(["a1", "a2", "a3", "a4", "b1"]);
  });

  test("DoNotSchedule never exceeds maxSkew on a fresh selection, and a second plan changes nothing", async () => {
    const zones = fc.array(fc.constantFrom(..."abc"), { minLength: 1, maxLength: 20 });
    const property = fc.asyncProperty(
      zones,
      fc.nat(20),
      fc.integer({ min: 1, max: 3 }),
      async (list, count, maxSkew) => {
        const clusters = zoned(list.map((zone, n) => `${zone}${n}`).join(" "));
        const scheduling = new Scheduling(spreading(count, { ...strict, maxSkew }), clusters);
        const { selected } = await scheduling.run();
        const counts = list.map((zone) => selected.filter((name) => name[0] === zone).length);
        expect(Math.max(...counts) - Math.min(...counts)).toBeLessThanOrEqual(maxSkew);
        expect((await scheduling.run()).writes).toEqual([]);
      },
    );
    await fc.assert(property, { seed: 6 });
  });
});

test.each<[string, PlacementSpec, { bindings?: string[]; clusters?: ManagedCluster[] }]>([
  ["NoManagedClusterSetBindings", {}, { bindings: ["gone"] }],
  ["NoIntersection", { clusterSets: ["other"] }, {}],
  ["AllManagedClusterSetsEmpty", {}, { clusters: [] }],
  ["NoManagedClusterMatched", labelled({ a: "b" }), {}],
  ["NoManagedClusterMatched", { numberOfClusters: 0 }, {}],
  ["NotAllDecisionsScheduled", { numberOfClusters: 2 }, {}],
  ["AllDecisionsScheduled", { numberOfClusters: 1 }, {}],
])("PlacementSatisfied says %s for %j", async (reason, spec, world) => {
  const { conditions } = await Object.assign(new Scheduling(spec, [cluster("a")]), world).run();
  expect(conditions[1]).toMatchObject({ reason, status: reason === "AllDecisionsScheduled" ? "True" : "False" });
});
