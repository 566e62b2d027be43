import {
  ADDON_REGISTRATION_APPLIED,
  type ClusterManagementAddOn,
  isDeleting,
  messageOf,
  parseKey,
  type ManagedCluster,
} from "@spokewise/api";
import { ignoreNotFound, type ReconcileResult } from "@spokewise/kube";
import type { ConfigStore } from "../configs/config-store.js";
import { configKindsOf, typeOf } from "../configs/kinds.js";
import { configPolicy } from "../configs/references.js";
import { observeConfigs, resolveConfigs } from "../configs/resolve.js";
import type { Delivery } from "../works/delivery.js";
import { hookWorkName, isWorkOf, SIDES } from "../works/names.js";
import type { Destination } from "../works/plan-works.js";
import type { WorkWriter } from "../works/work-writer.js";
import type { AddonSet } from "./addon-set.js";
import { deploy, leaveHosting, reportFailure, reportWaiting } from "./deploy.js";
import { findHosting, type Hosting } from "./hosting.js";
import type { HubView } from "./hub-view.js";
import { FINALIZERS, Pass } from "./pass.js";
import { hooksDue, isForegroundDeletion, removeSpentHooks, runHooks } from "./removal.js";
import type { Renders } from "./renders.js";
import { reportHealth } from "./report-health.js";

export interface ManagerParts {
  hub: HubView;
  addons: AddonSet;
  configs: ConfigStore;
  renders: Renders;
  writer: WorkWriter;
}

/** How long a status that is about to change again is held back. An install then costs one write, not three. */
const SETTLE_MS = 1000;

/** Makes one ManagedClusterAddOn's works and status what they should be. */
export class Reconciler {
  readonly #heldSince = new Map<string, number>();
  /** The hosting cluster that each hosted addon asks for, whether or not it exists. */
  readonly #hosts = new Map<string, string>();

  constructor(private readonly parts: ManagerParts) {}

  /** The keys of the addons that are hosted on a cluster. */
  hostedOn(cluster: string): string[] {
    return [...this.#hosts].filter(([, host]) => host === cluster).map(([key]) => key);
  }

  async reconcile(key: string, signal: AbortSignal): Promise<ReconcileResult | void> {
    const { hub, addons, renders } = this.parts;
    const ref = parseKey(key);
    const [agent, addon] = [addons.get(ref.name), hub.addons.get(ref)];
    if (!agent || !addon) {
      for (const state of [this.#heldSince, this.#hosts]) state.delete(key);
      renders.forget(key);
      return agent && this.#sweep(key, signal);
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
    const { renders, writer } = this.parts;
    const { addon, key } = pass;
    const destinations: Destination[] = [{ addon, side: "managed", cluster: cluster.metadata.name }];
    let hosting: Hosting | undefined;
    try {
      hosting = findHosting(pass, cluster);
    } catch (error) {
      // Without knowing where the agent runs, nothing can be judged or removed.
      pass.retry = true;
      return reportFailure(
        pass,
        { side: "managed" },
        `The addon's \`hosted\` function threw: ${pass.redact(messageOf(error))}`,
      );
    }
    if (hosting) this.#hosts.set(key, hosting.name);
    else this.#hosts.delete(key);
    if (hosting?.cluster) destinations.push({ addon, side: "hosting", cluster: hosting.name });

    let delivery: Delivery | undefined;
    if (hosting && !hosting.cluster) await leaveHosting(pass, writer);
    else if (definition) delivery = await this.#render(pass, { cluster, definition, hosting, destinations });

    const lastGood = renders.last(key)?.lastGood;
    if (lastGood) pass.status.namespace = lastGood.namespace;
    pass.setCondition({
      type: ADDON_REGISTRATION_APPLIED,
      status: "True",
      reason: "NilRegistration",
      message: "The addon's agent needs no credentials for the hub.",
    });

    // A hook may need the rest of the addon to be up to date, so works are kept so for as long as hooks are to come.
    const leaving =
      isForegroundDeletion(addon) || (isDeleting(cluster) && !FINALIZERS.some((each) => pass.holds(each)));
    if (delivery && !leaving) await deploy(pass, writer, delivery, destinations);
    reportHealth(pass, cluster, destinations, delivery);
    if (isDeleting(addon)) await runHooks(pass, writer, destinations, lastGood);
  }

  /** Resolves the configs and renders with them. Without a result, the status says why and the works must stay. */
  async #render(
    pass: Pass,
    facts: {
      cluster: ManagedCluster;
      definition: ClusterManagementAddOn;
      hosting?: Hosting;
      destinations: Destination[];
    },
  ): Promise<Delivery | undefined> {
    const { configs: source, renders } = this.parts;
    const { agent, key, status } = pass;
    const { cluster, definition, hosting, destinations } = facts;
    const kinds = configKindsOf(agent);
    status.supportedConfigs = kinds.length > 0 ? kinds.map(typeOf) : undefined;
    source.watch(kinds);

    const query = { kinds, source, policy: configPolicy(definition), earlier: renders.last(key)?.request.configs };
    status.configReferences = observeConfigs({ ...query, addon: pass.addon });
    const addon = { ...pass.addon, status: { ...status } };
    const resolution = resolveConfigs({ ...query, addon });
    if (resolution.state !== "resolved") {
      const report = resolution.state === "waiting" ? reportWaiting : reportFailure;
      for (const destination of destinations) report(pass, destination, resolution.message);
      return void (pass.expectsMore = true);
    }

    const { configs } = resolution;
    pass.sensitive.push(...configs.map(({ object }) => object));
    const request = { agent, cluster, addon, hostingCluster: hosting?.cluster, configs };
    const result = await renders.request(key, request, pass.redact);
    if (result.state === "running") return void (pass.expectsMore = true);
    if (result.state === "rendered") {
      for (const side of SIDES) for (const { manifest } of result.delivery[side].items) pass.sensitive.push(manifest);
      return result.delivery;
    }
    const message = `Cannot render for cluster "${cluster.metadata.name}": ${result.message}`;
    for (const destination of destinations) reportFailure(pass, destination, message);
    pass.urgent = true;
    pass.wakeAt(result.retryAt);
    return undefined;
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

  /** Removes the works that outlived their addon because it could not own them. The garbage collector does the rest. */
  async #sweep(key: string, signal: AbortSignal): Promise<void> {
    const { hub, writer } = this.parts;
    const { namespace: cluster = "", name: addon } = parseKey(key);
    const installation = { cluster, addon };
    const unowned = hub.worksByAddon
      .get(key)
      .filter((work) => !isDeleting(work) && !work.metadata.ownerReferences?.length)
      .filter(
        (work) =>
          isWorkOf(work, installation, "hosting") || work.metadata.name === hookWorkName(installation, "managed"),
      );
    if (unowned.length === 0 || (await hub.addons.exists(parseKey(key), signal))) return;
    for (const work of unowned) await writer.remove(work, signal);
  }
}
