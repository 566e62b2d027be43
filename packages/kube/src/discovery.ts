import { defineKind, parseApiVersion, type Kind } from "@spokewise/api";
import { ignoreNotFound } from "./http/api-error.js";
import { versionPath } from "./http/paths.js";
import type { Transport } from "./http/transport.js";

interface ResourceList {
  resources?: { name: string; kind: string; namespaced: boolean }[];
}

interface Group {
  versions: { groupVersion: string }[];
}

/** Finds where a server keeps each kind. Hits are cached; a miss asks again, so a new CRD needs no restart. */
export class Discovery {
  readonly #known = new Map<string, Kind[]>();
  readonly #loading = new Map<string, Promise<Kind[]>>();

  /** @internal */
  constructor(private readonly transport: Transport) {}

  /** The kind that a manifest names, or undefined if the server does not serve it. */
  findKind(apiVersion: string, kind: string): Promise<Kind | undefined> {
    return this.#find(apiVersion, (each) => each.kind === kind);
  }

  /** The kind behind a resource such as `deployments`, at `version` if that is served, else at the best one that is. */
  async findResource({
    group = "",
    resource,
    version,
  }: {
    group?: string;
    resource: string;
    version?: string;
  }): Promise<Kind | undefined> {
    const at = (apiVersion: string): Promise<Kind | undefined> =>
      this.#find(apiVersion, ({ plural }) => plural === resource);
    if (!group) return at("v1");
    const asked = version ? await at(`${group}/${version}`) : undefined;
    if (asked) return asked;
    const path = `/apis/${encodeURIComponent(group)}`;
    const served = (await this.transport.send({ method: "GET", path }).catch(ignoreNotFound)) as Group | undefined;
    // The server lists its preferred version first.
    for (const { groupVersion } of served?.versions ?? []) {
      const found = await at(groupVersion);
      if (found) return found;
    }
    return undefined;
  }

  /** Call this when a kind's address stops answering: its CRD may have gone or changed. */
  forget(apiVersion: string): void {
    this.#known.delete(apiVersion);
  }

  async #find(apiVersion: string, wanted: (kind: Kind) => boolean): Promise<Kind | undefined> {
    const cached = this.#known.get(apiVersion)?.find(wanted);
    if (cached) return cached;
    const loading =
      this.#loading.get(apiVersion) ?? this.#load(apiVersion).finally(() => this.#loading.delete(apiVersion));
    this.#loading.set(apiVersion, loading);
    return (await loading).find(wanted);
  }

  async #load(apiVersion: string): Promise<Kind[]> {
    const path = versionPath(parseApiVersion(apiVersion));
    const list = (await this.transport.send({ method: "GET", path }).catch(ignoreNotFound)) as ResourceList | undefined;
    const kinds = (list?.resources ?? [])
      .filter(({ name }) => !name.includes("/"))
      .map(({ name, kind, namespaced }) => defineKind({ apiVersion, kind, plural: name, namespaced }));
    this.#known.set(apiVersion, kinds);
    return kinds;
  }
}
