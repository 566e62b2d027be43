// The Secrets that this agent keeps for addons on one cluster. It changes and deletes no others.
import {
  ADDON_NAME_LABEL,
  isDeleting,
  KEPT_BY_LABEL,
  keyOf,
  Namespace,
  parseKey,
  Secret,
  SpokewiseError,
  type ObjectRef,
} from "@spokewise/api";
import { waitForObject, type InformerContext } from "@spokewise/kube";
import { isTimeout, secretData, secretText } from "../certificates/secrets.js";

const STOCK_KEYS = ["cluster-name", "kubeconfig", "tls.crt", "tls.key", "token"];
/** The namespace is usually among the addon's own manifests, and on its way. */
const NAMESPACE_GRACE_MS = 10_000;

const taken = (ref: ObjectRef): SpokewiseError =>
  new SpokewiseError(
    "OBJECT_TAKEN",
    `Secret "${keyOf(ref)}" exists and was not made by this cluster's agent, so it is left as it is. Delete it, or install the addon in another namespace.`,
  );

export class Vault {
  /** By addon, the keys of the Secrets that may exist. */
  readonly #known = new Map<string, Set<string>>();

  constructor(
    readonly context: InformerContext,
    private readonly clusterName: string,
    private readonly keeper: string,
  ) {}

  /** Finds what earlier runs have left, with one list and no watch. Returns the addons that it was for. */
  async takeStock(signal: AbortSignal): Promise<string[]> {
    const labelSelector = { matchLabels: { [KEPT_BY_LABEL]: this.keeper } };
    for (const { metadata } of await this.context.client.list(Secret, { labelSelector, metadataOnly: true, signal })) {
      const addon = metadata.labels?.[ADDON_NAME_LABEL];
      if (addon) this.#note(addon, metadata);
    }
    return [...this.#known.keys()];
  }

  /** Takes over a stock agent's Secret, if there is one, so that it is found again and removed with its addon. */
  async claim(addon: string, ref: ObjectRef, signal: AbortSignal): Promise<void> {
    const found = await this.context.client.find(Secret, ref, { signal });
    if (found && this.#isOurs(addon, found)) await this.#replace(addon, found, found.data, signal);
  }

  /** Resolves when the Secret can be written. `onObstacle` is told of each thing that has to be waited for. */
  async whenWritable(
    addon: string,
    ref: Required<ObjectRef>,
    onObstacle: (error: Error) => void,
    signal: AbortSignal,
  ): Promise<void> {
    const name = ref.namespace;
    const usable = (namespace: Namespace | undefined): boolean => namespace !== undefined && !isDeleting(namespace);
    const options = { signal, timeoutMs: NAMESPACE_GRACE_MS };
    await waitForObject(this.context, Namespace, { name }, usable, options).catch((error: unknown) => {
      if (!isTimeout(error)) throw error;
      const message = `The install namespace "${name}" does not exist. Create it, or add it to the addon's manifests.`;
      onObstacle(new SpokewiseError("NAMESPACE_MISSING", message));
      return waitForObject(this.context, Namespace, { name }, usable, { signal });
    });

    const free = (secret: Secret | undefined): boolean => !secret || this.#isOurs(addon, secret);
    if (free(await this.context.client.find(Secret, ref, { signal }))) return;
    onObstacle(taken(ref));
    await waitForObject(this.context, Secret, ref, free, { signal });
  }

  /** Replaces all keys at once, so that a pod never sees a certificate beside another's key. */
  async write(addon: string, ref: ObjectRef, text: Record<string, string>, signal: AbortSignal): Promise<void> {
    const { client } = this.context;
    const data = secretData(text);
    const found = await client.find(Secret, ref, { signal });
    if (found && !this.#isOurs(addon, found)) throw taken(ref);
    if (found) return this.#replace(addon, found, data, signal);
    this.#note(addon, ref);
    await client.create(Secret, { metadata: { ...ref, labels: this.#labels(addon) }, data }, { signal });
  }

  /** Deletes the addon's Secrets, apart from `wanted`. */
  async prune(addon: string, wanted: readonly ObjectRef[], signal: AbortSignal): Promise<void> {
    const { client } = this.context;
    const known = this.#known.get(addon) ?? new Set();
    for (const key of [...known].filter((each) => !wanted.some((ref) => keyOf(ref) === each))) {
      const found = await client.find(Secret, parseKey(key), { signal });
      if (found && this.#isOurs(addon, found)) {
        await client.delete(Secret, found.metadata, { preconditions: { uid: found.metadata.uid }, signal });
      }
      known.delete(key);
    }
    if (known.size === 0) this.#known.delete(addon);
  }

  async #replace(addon: string, found: Secret, data: Secret["data"], signal: AbortSignal): Promise<void> {
    this.#note(addon, found.metadata);
    const metadata = { ...found.metadata, labels: { ...found.metadata.labels, ...this.#labels(addon) } };
    await this.context.client.update(Secret, found, { ...found, metadata, data }, { signal });
  }

  #isOurs(addon: string, secret: Secret): boolean {
    const { labels = {}, ownerReferences = [] } = secret.metadata;
    if (labels[KEPT_BY_LABEL]) return labels[KEPT_BY_LABEL] === this.keeper && labels[ADDON_NAME_LABEL] === addon;
    // A stock agent labels nothing, but writes the cluster's name into each Secret.
    const text = secretText(secret);
    const stockKeys = Object.keys(text).every((key) => STOCK_KEYS.includes(key));
    return text["cluster-name"] === this.clusterName && stockKeys && ownerReferences.length === 0;
  }

  #labels(addon: string): Record<string, string> {
    return { [ADDON_NAME_LABEL]: addon, [KEPT_BY_LABEL]: this.keeper };
  }

  #note(addon: string, ref: ObjectRef): void {
    this.#known.set(addon, (this.#known.get(addon) ?? new Set<string>()).add(keyOf(ref)));
  }
}
