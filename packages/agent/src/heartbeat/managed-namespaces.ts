import {
  hubHash,
  isDeleting,
  MANAGED_NAMESPACE_AVAILABLE,
  MANAGED_NAMESPACE_LABEL_PREFIX,
  messageOf,
  Namespace,
  type ManagedNamespace,
} from "@spokewise/api";
import { mergeConditions, type ConditionUpdate, type Informer } from "@spokewise/kube";
import { watchSpoke, type ClusterContext } from "./context.js";

const type = MANAGED_NAMESPACE_AVAILABLE;
const APPLIED: ConditionUpdate = { type, status: "True", reason: "NamespaceApplied", message: "The namespace exists." };
const failed = (message: string): ConditionUpdate => ({
  type,
  status: "False",
  reason: "NamespaceApplyFailed",
  message,
});

/** The namespaces that the cluster's sets ask for. One that is no longer asked for is relabelled, never deleted. */
export class ManagedNamespaces {
  /** Those that are labelled as asked for by this hub. */
  readonly cache: Informer<Namespace>;
  readonly #label: string;

  constructor(private readonly context: ClusterContext) {
    const { hub, spoke, signal } = context;
    this.#label = MANAGED_NAMESPACE_LABEL_PREFIX + hubHash(hub.client.config.server).slice(0, 63);
    const labelSelector = { matchLabels: { [this.#label]: "true" } };
    this.cache = watchSpoke(spoke, Namespace, { labelSelector, metadataOnly: true }, signal);
  }

  /** Returns the entries, each with how it went. */
  async apply(entries: readonly ManagedNamespace[]): Promise<ManagedNamespace[]> {
    const { spoke, signal } = this.context;
    for (const { metadata } of this.cache.list()) {
      if (entries.some(({ name }) => name === metadata.name)) continue;
      await spoke.client
        .patch(Namespace, metadata, { metadata: { labels: { [this.#label]: "false" } } }, { signal })
        .catch((err: unknown) => spoke.logger.warn({ err }, "cannot relabel a namespace that is no longer managed"));
    }
    const reported: ManagedNamespace[] = [];
    for (const entry of entries) {
      const outcome = await this.#ensure(entry.name).catch((error: unknown) => failed(messageOf(error)));
      reported.push({ ...entry, conditions: mergeConditions(entry.conditions, [outcome], { now: spoke.clock.now() }) });
    }
    return reported;
  }

  async #ensure(name: string): Promise<ConditionUpdate> {
    const { spoke, signal } = this.context;
    const metadata = { name, labels: { [this.#label]: "true" } };
    const options = { fieldManager: "spokewise-cluster-sets", force: true, signal };
    const namespace = this.cache.get({ name }) ?? (await spoke.client.apply(Namespace, { metadata }, options));
    return isDeleting(namespace) ? failed("The namespace is being deleted. It will be created again.") : APPLIED;
  }
}
