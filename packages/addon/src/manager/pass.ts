import {
  hasFinalizer,
  HOSTING_CLEANUP_FINALIZER,
  HOSTING_PRE_DELETE_FINALIZER,
  jsonEqual,
  keyOf,
  LEGACY_ADDON_FINALIZERS,
  PRE_DELETE_FINALIZER,
  SpokewiseError,
  type Condition,
  type KubeObject,
  type ManagedClusterAddOn,
  type ManagedClusterAddOnStatus,
  type ManifestWork,
  type ObjectMeta,
} from "@spokewise/api";
import { findCondition, mergeConditions, type ConditionUpdate, type ReconcileResult } from "@spokewise/kube";
import type { AgentAddon } from "../agent-addon.js";
import { isWorkOf, type Side } from "../works/names.js";
import { installationOf } from "../works/plan-works.js";
import { manifestsOf } from "../works/reports.js";
import type { HubView } from "./hub-view.js";
import { redact } from "./redact.js";

export const HOOK_FINALIZERS: Record<Side, string> = {
  managed: PRE_DELETE_FINALIZER,
  hosting: HOSTING_PRE_DELETE_FINALIZER,
};
export const FINALIZERS: readonly string[] = [...Object.values(HOOK_FINALIZERS), HOSTING_CLEANUP_FINALIZER];

const currentName = (finalizer: string): string =>
  LEGACY_ADDON_FINALIZERS.includes(finalizer) ? finalizer.replace(/^cluster\./, "addon.") : finalizer;

/** One reconcile of one ManagedClusterAddOn. Its steps all edit the same status, which is then written once. */
export class Pass {
  readonly key: string;
  /** The status to write. Replace its fields; the objects in them belong to the cache. */
  readonly status: ManagedClusterAddOnStatus;
  /** Configs and rendered objects, whose Secrets `redact` hides along with those delivered. */
  readonly sensitive: KubeObject[] = [];
  /** An answer from the hub, the cluster or a render is on its way, and will change the status again. */
  expectsMore = false;
  /** The status has news that must not wait for that answer. */
  urgent = false;
  /** A failure is in the status, and should be tried again with backoff. */
  retry = false;
  /** As last read or written, with any status that the hub has handed over. */
  addon: ManagedClusterAddOn;
  #wakeAt = Infinity;
  readonly #released = new Set<string>();

  constructor(
    readonly hub: HubView,
    readonly agent: AgentAddon,
    private stored: ManagedClusterAddOn,
    readonly signal: AbortSignal,
    assigned?: ManagedClusterAddOnStatus,
  ) {
    this.key = keyOf(stored.metadata);
    this.addon = assigned ? { ...stored, status: assigned } : stored;
    this.status = { ...this.addon.status };
  }

  /** The works of one side, in any namespace, with those that this pass has written. */
  works(side: Side): ManifestWork[] {
    const installation = installationOf(this.addon);
    // They have then left the cache, and must not be taken for missing.
    if (!this.hub.shard.serves(installation.cluster)) {
      throw new SpokewiseError("LEFT_SHARD", `Cluster "${installation.cluster}" has left this shard.`, {
        terminal: true,
      });
    }
    return this.hub.worksByAddon.get(this.key).filter((work) => isWorkOf(work, installation, side));
  }

  /** For any text that we did not write ourselves, before it goes into the status or a log. */
  readonly redact = (text: string): string =>
    redact(text, [...this.sensitive, ...this.hub.worksByAddon.get(this.key).flatMap(manifestsOf)]);

  condition(type: string): Condition | undefined {
    return findCondition(this.status, type);
  }

  setCondition(update: ConditionUpdate): void {
    this.status.conditions = mergeConditions(this.status.conditions, [update], { now: this.hub.clock.now() });
  }

  removeCondition(type: string): void {
    this.status.conditions = this.status.conditions?.filter((condition) => condition.type !== type);
  }

  get statusChanged(): boolean {
    return !jsonEqual(this.status, this.stored.status ?? {});
  }

  /** Whether more has changed than the generations of configs, which no rollout waits for. */
  get hasNews(): boolean {
    const news = ({ configReferences, ...rest }: ManagedClusterAddOnStatus = {}): unknown => [
      rest,
      configReferences?.map(({ lastObservedGeneration, ...reference }) => reference),
    ];
    return !jsonEqual(news(this.status), news(this.stored.status));
  }

  async writeStatus(): Promise<void> {
    this.addon = this.stored = await this.hub.addons.replaceStatus(this.stored, this.status, this.signal);
  }

  async writeMetadata(changes: Partial<ObjectMeta>): Promise<void> {
    const wanted = { ...this.stored, metadata: { ...this.stored.metadata, ...changes } };
    this.stored = await this.hub.addons.update(this.stored, wanted, { signal: this.signal });
    this.addon = { ...this.stored, status: this.addon.status };
  }

  /** Also true for the finalizer's name in older releases of OCM. */
  holds(finalizer: string): boolean {
    return this.addon.metadata.finalizers?.some((each) => currentName(each) === finalizer) ?? false;
  }

  async hold(wanted: readonly string[]): Promise<void> {
    if (wanted.every((finalizer) => hasFinalizer(this.addon, finalizer))) return;
    // Once the definition is gone, only the stored status tells the hub that these finalizers are its own to release.
    const { status } = this.addon;
    if (status && !jsonEqual(status, this.stored.status)) {
      this.stored = await this.hub.addons.replaceStatus(this.stored, status, this.signal);
    }
    const held = (this.addon.metadata.finalizers ?? []).map(currentName);
    await this.writeMetadata({ finalizers: [...new Set([...held, ...wanted])] });
  }

  /** Takes effect after the status is written, since the addon may be gone the moment that it does. */
  release(finalizer: string): void {
    if (this.holds(finalizer)) this.#released.add(finalizer);
  }

  get releasing(): boolean {
    return this.#released.size > 0;
  }

  async writeReleases(): Promise<void> {
    if (!this.releasing) return;
    const finalizers = this.addon.metadata.finalizers?.filter((each) => !this.#released.has(currentName(each)));
    await this.writeMetadata({ finalizers });
  }

  /** Looks again no later than `time`. */
  wakeAt(time: number): void {
    this.#wakeAt = Math.min(this.#wakeAt, time);
  }

  get result(): ReconcileResult {
    return { retry: this.retry, requeueAfterMs: this.#wakeAt - this.hub.clock.now() };
  }
}
