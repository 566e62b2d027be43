import { ADDON_GROUP, convertAddon, keyOf, type Kind, type KubeObject, type ObjectRef } from "@spokewise/api";
import { isNotFound, statusOf, type KubeClient, type Selection } from "@spokewise/kube";

/** What was read, or a sentence that says what the caller may not read. */
export type Reading<T> = { value: T; refusal?: undefined } | { value?: undefined; refusal: string };

/** Reads evidence from the hub with the caller's own rights. The shared caches were filled with someone else's. */
export class Reader {
  constructor(readonly client: KubeClient) {}

  find<T extends KubeObject>(kind: Kind<T>, ref: ObjectRef): Promise<Reading<T | undefined>> {
    return attempt(`read ${kind.kind} "${keyOf(ref)}"`, () => this.client.find(kind, ref));
  }

  /** One of the two addon kinds, which an older hub serves only as v1alpha1. */
  async findAddon<T extends KubeObject>(kind: Kind<T>, ref: ObjectRef): Promise<Reading<T | undefined>> {
    const { plural: resource, version, apiVersion } = kind;
    const served = await this.client.discovery.findResource({ group: ADDON_GROUP, resource, version });
    if (!served || served.apiVersion === apiVersion) return this.find(kind, ref);
    const { value, refusal } = await this.find(served, ref);
    return refusal === undefined ? { value: value && convertAddon<T>(value, apiVersion) } : { refusal };
  }

  /** A kind that the hub does not serve has no objects. */
  list<T extends KubeObject>(kind: Kind<T>, selection: Selection = {}): Promise<Reading<T[]>> {
    const { namespace } = selection;
    const where = !kind.namespaced ? "" : namespace ? ` in namespace "${namespace}"` : " in all namespaces";
    return attempt(`list ${kind.kind}s${where}`, () =>
      this.client.list(kind, selection).catch((error: unknown) => {
        if (isNotFound(error)) return [];
        throw error;
      }),
    );
  }
}

async function attempt<T>(action: string, read: () => Promise<T>): Promise<Reading<T>> {
  try {
    return { value: await read() };
  } catch (error) {
    if (statusOf(error) !== 403) throw error;
    return { refusal: `You may not ${action}.` };
  }
}
