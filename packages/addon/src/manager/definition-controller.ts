import { filter, map, merge, mergeMap, tap } from "rxjs";
import { ClusterManagementAddOn, type ClusterManagementAddOnStatus } from "@spokewise/api";
import { ignoreExisting, ignoreNotFound, type Controller } from "@spokewise/kube";
import type { AgentAddon } from "../agent-addon.js";
import { topicsOf } from "../configs/config-store.js";
import { configKindsOf, typeKey, typeOf, type ConfigKind } from "../configs/kinds.js";
import { definitionReferences, desiredConfigs, type Reference } from "../configs/references.js";
import type { ConfigSource } from "../configs/resolve.js";
import type { ManagerParts } from "./reconciler.js";

function definitionOf({ name, displayName, description }: AgentAddon): ClusterManagementAddOn {
  const { apiVersion, kind } = ClusterManagementAddOn;
  const spec = displayName || description ? { addOnMeta: { displayName, description } } : {};
  return { apiVersion, kind, metadata: { name }, spec };
}

/** The hub lists the configs and the manager hashes them. A new hash is what starts a rollout. */
function hashed(
  status: ClusterManagementAddOnStatus,
  kinds: readonly ConfigKind[],
  source: ConfigSource,
): ClusterManagementAddOnStatus {
  const readable = kinds.filter((kind) => !source.problem(kind)).map((kind) => typeKey(typeOf(kind)));
  function withHash<T extends Reference>(reference: T): T {
    const [config] = desiredConfigs([reference]);
    if (!config || !readable.includes(typeKey(config))) return reference;
    const specHash = source.live(config)?.hash ?? "";
    if (specHash === (reference.desiredConfig?.specHash ?? "")) return reference;
    return { ...reference, desiredConfig: { ...reference.desiredConfig, specHash } };
  }
  return {
    ...status,
    defaultConfigReferences: status.defaultConfigReferences?.map(withHash),
    installProgressions: status.installProgressions?.map((progression) => ({
      ...progression,
      configReferences: progression.configReferences?.map(withHash),
    })),
  };
}

/** Creates each addon's ClusterManagementAddOn if `create` is set, and keeps the config hashes in its status. */
export function definitionController({ hub, addons, configs }: ManagerParts, create: boolean): Controller {
  const byConfig = hub.definitions.index("config", (definition) =>
    desiredConfigs(definitionReferences(definition)).flatMap(topicsOf),
  );
  // Deleting the definition is how an admin uninstalls an addon, so it comes back only when the addon is asked for anew.
  const wanted = new Set<string>();
  const enabled$ = hub.addons.changes$.pipe(
    filter(({ type }) => type === "added"),
    filter(({ object }) => !object.metadata.ownerReferences?.some(({ kind }) => kind === ClusterManagementAddOn.kind)),
    map(({ object }) => object.metadata.name),
  );
  const asked$ = merge(
    addons.list().map(({ name }) => name),
    addons.changes$,
    enabled$,
  );

  return {
    name: "addon-definition",
    keys$: merge(
      asked$.pipe(tap((name) => create && addons.get(name) && wanted.add(name))),
      hub.definitions.changes$.pipe(map(({ object }) => object.metadata.name)),
      configs.changes$.pipe(mergeMap((topic) => byConfig.get(topic).map(({ metadata }) => metadata.name))),
    ),
    async reconcile(name, { signal }) {
      const [agent, definition] = [addons.get(name), hub.definitions.get({ name })];
      if (agent && !definition && wanted.has(name)) {
        await hub.definitions.create(definitionOf(agent), signal).catch(ignoreExisting);
      }
      wanted.delete(name);
      if (!agent || !definition?.status) return;
      const kinds = configKindsOf(agent);
      configs.watch(kinds);
      const status = hashed(definition.status, kinds, configs);
      await hub.definitions
        .update(definition, { ...definition, status }, { subresource: "status", signal })
        .catch(ignoreNotFound);
    },
  };
}
