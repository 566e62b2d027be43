import type { Kind, KubeObject } from "@spokewise/api/public";
import type { Informer, Runtime } from "@spokewise/kube/public";
import { keyOf } from "../names.js";
import type { KubeletConfig } from "./config.js";
import { COPY_LABEL, hostName, isMadeFor } from "./host-names.js";

export interface KubeletContext {
  tenant: Runtime;
  /** The spoke, with rights in one namespace. */
  host: Runtime;
  config: KubeletConfig;
}

/** The spoke's copies of one kind of a tenant's objects. */
export class Copies<T extends KubeObject> {
  readonly informer: Informer<T>;
  readonly #context: KubeletContext;

  constructor(context: KubeletContext, kind: Kind<T>) {
    const labelSelector = { matchLabels: { [COPY_LABEL]: "true" } };
    this.informer = context.host.informers.of(kind, { namespace: context.config.clusterNamespace, labelSelector });
    this.#context = context;
  }

  /** Whatever has the name for a tenant's key. */
  at(key: string): T | undefined {
    return this.informer.get({ namespace: this.#context.config.clusterNamespace, name: hostName(key) });
  }

  /** The copy of this very object. */
  of(source: KubeObject): T | undefined {
    const copy = this.at(keyOf(source.metadata));
    return copy && isMadeFor(copy, source) ? copy : undefined;
  }

  /** Deleting again is only for cutting a grace period short. */
  async remove({ metadata }: T, gracePeriodSeconds?: number): Promise<void> {
    if (metadata.deletionTimestamp && (gracePeriodSeconds ?? Infinity) >= graceOf({ metadata })) return;
    const options = { preconditions: { uid: metadata.uid }, gracePeriodSeconds };
    await this.#context.host.client.delete(this.informer.kind, metadata, options);
  }
}

export const graceOf = ({ metadata }: Pick<KubeObject, "metadata">): number =>
  (metadata as { deletionGracePeriodSeconds?: number }).deletionGracePeriodSeconds ?? 0;
