import { isDeleting, messageOf, parseKey, type ClusterManagementAddOn, type ManagedCluster } from "@spokewise/api";
import { ignoreNotFound, type ReconcileResult } from "@spokewise/kube";
import type { ConfigStore } from "../configs/config-store.js";
import type { Registrar } from "../registration/registrar.js";
import { SIDES } from "../works/names.js";
import type { WorkWriter } from "../works/work-writer.js";
import type { AddonSet } from "./addon-set.js";
import { deploy, leaveHosting, reportFailure } from "./deploy.js";
import { Guests, locate, type Site } from "./hosting.js";
import type { HubView } from "./hub-view.js";
import { FINALIZERS, Pass } from "./pass.js";
import { hooksDue, isForegroundDeletion, removeSpentHooks, runHooks, sweep } from "./removal.js";
import { configure, render } from "./render-step.js";
import type { Renders } from "./renders.js";
import { reportHealth } from "./report-health.js";

export interface ManagerParts {
  hub: HubView;
  addons: AddonSet;
  configs: ConfigStore;
  registrar: Registrar;
  renders: Renders;
  writer: WorkWriter;
}

/** How long a status that is about to change again is held back. An install then costs one write, not three. */
const SETTLE_MS = 1000;

/** Makes one ManagedClusterAddOn's works and status what they should be. */
export class Reconciler {
  readonly #heldSince = new Map<string, number>();
  readonly guests = new Guests();

  constructor(private readonly parts: ManagerParts) {}

  async reconcile(key: string, signal: AbortSignal): Promise<ReconcileResult | void> {
    const { hub, addons, renders, writer } = this.parts;
    const ref = parseKey(key);
    const [agent, addon] = [addons.get(ref.name), hub.addons.get(ref)];
    if (!agent || !addon) {
      this.#heldSince.delete(key);
      this.guests.set(key, undefined);
      this.parts.registrar.forget(key);
      renders.forget(key);
      return agent && sweep(hub, writer, key, signal);
    }
    if (renders.last(key)?.request.addon.metadata.uid !== addon.metadata.uid) renders.forget(key);
    const pass = new Pass(hub, agent, addon, signal);
    await this.#run(pass);
    return pass.result;
  }

  async #run(pass: Pass): Promise<void> {
    const { hub, writer } = this.parts;
    const { name, namespace = "" } = pass.addon.metadata;
    const [cluster, definition] = [hub.clusters.get({ name: namespace }), hub.definitions.get({ name })];
    await removeSpentHooks(pass, writer);

    const hooks = SIDES.some((side) => hooksDue(pass, side));
    if (isDeleting(pass.addon) && !(hooks && cluster)) {
      await leaveHosting(pass, writer);
      for (const finalizer of FINALIZERS) pass.release(finalizer);
      return pass.writeReleases().catch(ignoreNotFound);
    }
    if (!cluster || !(definition || hooks)) return;

    await this.#serve(pass, cluster, definition);
    await this.#finish(pass).catch(ignoreNotFound);
  }

  async #serve(pass: Pass, cluster: ManagedCluster, definition: ClusterManagementAddOn | undefined): Promise<void> {
    const { configs, renders, writer } = this.parts;
    const { addon, key } = pass;
    let site: Site;
    try {
      site = locate(pass, cluster);
    } catch (error) {
      // Without knowing where the agent runs, nothing can be judged or removed.
      pass.retry = true;
      const message = `The addon's \`hosted\` function threw: ${pass.redact(messageOf(error))}`;
      return reportFailure(pass, { side: "managed" }, message);
    }
    this.guests.set(key, site.hosting?.name);

    const homeless = site.hosting && !site.hosting.cluster;
    if (homeless) await leaveHosting(pass, writer);
    const earlier = renders.last(key)?.request.configs;
    const request = definition && !homeless ? configure(pass, site, definition, configs, earlier) : undefined;
    const delivery = request && (await render(pass, site, renders, request));
    const lastGood = renders.last(key)?.lastGood;
    if (lastGood) pass.status.namespace = lastGood.namespace;
    await this.parts.registrar.register(pass, { request: renders.last(key)?.request, rendered: Boolean(delivery) });

    // A hook may need the rest of the addon to be up to date, so works are kept so for as long as hooks are to come.
    const leaving =
      isForegroundDeletion(addon) || (isDeleting(cluster) && !FINALIZERS.some((each) => pass.holds(each)));
    if (delivery && !leaving) await deploy(pass, writer, delivery, site.destinations);
    reportHealth(pass, site, delivery);
    if (isDeleting(addon)) await runHooks(pass, writer, site.destinations, lastGood);
  }

  async #finish(pass: Pass): Promise<void> {
    const now = this.parts.hub.clock.now();
    const heldSince = this.#heldSince.get(pass.key) ?? now;
    const canWait = pass.expectsMore && !pass.urgent && !pass.releasing && now < heldSince + SETTLE_MS;
    if (pass.statusChanged && canWait) {
      this.#heldSince.set(pass.key, heldSince);
      return pass.wakeAt(heldSince + SETTLE_MS);
    }
    if (pass.statusChanged) await pass.writeStatus();
    this.#heldSince.delete(pass.key);
    await pass.writeReleases();
  }
}
