// What each spoke should hold, the edits that change that, and the check that it does.
import assert from "node:assert/strict";
import {
  AddOnTemplate,
  AppliedManifestWork,
  ConfigMap,
  ManagedCluster,
  ManagedClusterAddOn,
  ManifestWork,
  Placement,
} from "../../dist/api/index.js";
import { findCondition, ignoreExisting } from "../../dist/kube/index.js";
import { eventually } from "../../dist/sandbox/index.js";
import { configMap, configReference, EVERYWHERE, installEverywhere, publishTemplate } from "../support/hub-objects.js";
import { CONTENT } from "./addon.js";

const PATIENCE = { timeoutMs: 180_000 };
const PREFIX = /^(scripted|templated)-/;
const TEMPLATES = ["one", "two", "three"];

export class Model {
  #edits = 0;
  #selections = 0;
  #templated = [];
  /** By spoke: whether the scripted addon is enabled, its objects, and the UIDs of objects that have been wanted since. */
  #spokes;

  constructor(fleet) {
    this.note = fleet.note;
    this.client = fleet.hub.client;
    this.#spokes = fleet.spokes.map((spoke) => ({ spoke, enabled: false, scripted: [], uids: new Map() }));
  }

  async install(pick) {
    await this.#editTemplate(pick);
    for (const state of this.#spokes) await Promise.all([this.#editScript(state, pick), this.#toggle(state)]);
  }

  /** Makes one random edit. It is repeated until the hub has taken it. */
  async edit(pick) {
    const state = pick(this.#spokes);
    const [script, template] = [() => this.#editScript(state, pick), () => this.#editTemplate(pick)];
    await pick([
      script,
      script,
      script,
      template,
      template,
      () => this.#toggle(state),
      () => this.#tamper(state, pick),
      () => this.#reselect(),
    ])();
    for (const each of this.#spokes) {
      const wanted = this.#wanted(each);
      for (const name of each.uids.keys()) if (!(name in wanted)) each.uids.delete(name);
    }
  }

  /** Waits until every spoke holds exactly what is wanted, and the hub says so. Then checks that nothing was remade. */
  async converge() {
    for (const state of this.#spokes) {
      const found = await eventually(() => this.#inspect(state), PATIENCE);
      const uids = new Map(found.map(({ metadata }) => [metadata.name, metadata.uid]));
      for (const [name, uid] of state.uids)
        assert.equal(uids.get(name), uid, `${name} on ${state.spoke.name} has a new UID`);
      state.uids = uids;
      this.note(`converged on ${state.spoke.name}`);
    }
  }

  async #inspect(state) {
    const { name: namespace, client } = state.spoke;
    const found = (await client.list(ConfigMap, { namespace: "default" })).filter(({ metadata }) =>
      PREFIX.test(metadata.name),
    );
    assert.deepEqual(Object.fromEntries(found.map(({ metadata, data }) => [metadata.name, data])), this.#wanted(state));

    const addons = await this.client.list(ManagedClusterAddOn, { namespace });
    const applied = addons.map((addon) => [addon.metadata.name, findCondition(addon, "ManifestApplied")?.status]);
    assert.deepEqual(applied, [...(state.enabled ? [["scripted", "True"]] : []), ["templated", "True"]]);
    const works = await this.client.list(ManifestWork, { namespace });
    for (const work of works)
      assert.equal(findCondition(work, "Applied")?.observedGeneration, work.metadata.generation);
    const records = await client.list(AppliedManifestWork);
    assert.deepEqual(
      records.map(({ spec }) => spec.manifestWorkName),
      works.map(({ metadata }) => metadata.name),
    );
    return found;
  }

  #wanted({ enabled, scripted }) {
    const objects = [...(enabled ? scripted : []), ...this.#templated];
    return Object.fromEntries(objects.map(({ metadata, data }) => [metadata.name, data]));
  }

  /** Two objects are always there, and the others come and go. */
  #content(prefix, pick) {
    const names = ["a", "b", ...[..."cdef"].filter(() => pick([true, true, false]))];
    const edit = String(++this.#edits);
    this.note(`edit ${edit}: ${prefix} wants ${names.join("")}`);
    return names.map((name) => configMap(`${prefix}-${name}`, { edit: pick([edit, "same"]) }));
  }

  async #editScript(state, pick) {
    state.scripted = this.#content("scripted", pick);
    const metadata = { annotations: { [CONTENT]: JSON.stringify(state.scripted) } };
    await eventually(() => this.client.patch(ManagedCluster, { name: state.spoke.name }, { metadata }), PATIENCE);
  }

  /** Either an edit in place or a move to another template. */
  async #editTemplate(pick) {
    const name = `templated-${pick(TEMPLATES)}`;
    const manifests = (this.#templated = this.#content("templated", pick));
    await eventually(() => publishTemplate(this.client, "templated", name, manifests), PATIENCE);
    await eventually(
      () => installEverywhere(this.client, "templated", [configReference(AddOnTemplate, { name })]),
      PATIENCE,
    );
  }

  /** New labels and then a selector for them, so that every spoke is selected all along. */
  async #reselect() {
    const edit = ++this.#selections;
    const labels = { [`selection-${edit % 2}`]: String(edit) };
    this.note(`select by ${JSON.stringify(labels)}`);
    for (const { spoke } of this.#spokes)
      await eventually(
        () => this.client.patch(ManagedCluster, { name: spoke.name }, { metadata: { labels } }),
        PATIENCE,
      );
    const predicates = [{ requiredClusterSelector: { labelSelector: { matchLabels: labels } } }];
    await eventually(() => this.client.patch(Placement, EVERYWHERE, { spec: { predicates } }), PATIENCE);
  }

  async #toggle(state) {
    const metadata = { namespace: state.spoke.name, name: "scripted" };
    const enable = () => this.client.create(ManagedClusterAddOn, { metadata, spec: {} }).catch(ignoreExisting);
    state.enabled = !state.enabled;
    this.note(`${state.enabled ? "enable" : "disable"} scripted on ${state.spoke.name}`);
    await eventually(state.enabled ? enable : () => this.client.delete(ManagedClusterAddOn, metadata), PATIENCE);
  }

  async #tamper(state, pick) {
    const ref = { namespace: "default", name: pick(Object.keys(this.#wanted(state))) };
    state.uids.delete(ref.name);
    this.note(`delete ${ref.name} on ${state.spoke.name}`);
    await eventually(() => state.spoke.client.delete(ConfigMap, ref), PATIENCE);
  }
}
