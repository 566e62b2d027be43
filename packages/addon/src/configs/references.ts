import {
  goJson,
  LIFECYCLE_ANNOTATION,
  NO_DEFAULT_CONFIG,
  type AddOnConfig,
  type ClusterManagementAddOn,
  type ConfigSpecHash,
  type ConfigType,
  type ManagedClusterAddOn,
} from "@spokewise/api";
import { recordOf } from "../releases/record.js";
import { typeKey } from "./kinds.js";

/** An entry of a status list, of either addon kind. */
export interface Reference extends ConfigType {
  desiredConfig?: ConfigSpecHash;
}

/** As the config-spec-hash annotation names a config. */
export const configKey = (config: AddOnConfig): string => `${typeKey(config)}/${config.namespace ?? ""}/${config.name}`;

const named = ({ group, resource }: ConfigType, config?: ConfigSpecHash): AddOnConfig[] =>
  config ? [{ group, resource, namespace: config.namespace, name: config.name }] : [];

export const desiredConfigs = (references: readonly Reference[] = []): AddOnConfig[] =>
  references.flatMap((reference) => named(reference, reference.desiredConfig));

/** The configs that `after` has a hash for, and `before` has none for. */
export function newlyHashed(before: readonly Reference[] = [], after: readonly Reference[] = []): AddOnConfig[] {
  const hashed = (references: readonly Reference[]): AddOnConfig[] =>
    desiredConfigs(references.filter(({ desiredConfig }) => desiredConfig?.specHash));
  const known = hashed(before).map(configKey);
  return hashed(after).filter((config) => !known.includes(configKey(config)));
}

export const defaultConfigs = ({ spec }: ClusterManagementAddOn): AddOnConfig[] =>
  (spec.defaultConfigs ?? []).filter(({ name }) => name && name !== NO_DEFAULT_CONFIG);

/** The status lists of a definition, whose hashes are the manager's to write. */
export const definitionReferences = ({ status = {} }: ClusterManagementAddOn): Reference[] => [
  ...(status.defaultConfigReferences ?? []),
  ...(status.installProgressions ?? []).flatMap(({ configReferences = [] }) => configReferences),
];

/** Whether the hub installs and configures this addon. Otherwise nobody but its manager resolves its configs. */
export const isHubManaged = ({ metadata }: ClusterManagementAddOn): boolean =>
  (metadata.annotations?.[LIFECYCLE_ANNOTATION] ?? "addon-manager") === "addon-manager";

/** All that a definition contributes to resolving one cluster's configs. */
export interface ConfigPolicy {
  hubManaged: boolean;
  /** The hub keeps a record of releases, and can return a cluster to one that lacks a type which the spec now has. */
  recorded: boolean;
  defaults: AddOnConfig[];
  /** The keys of the configs that a cluster may inherit, now or from an earlier release. */
  vouched: string[];
  /** The types that placements set, and those of them whose placement the hub has yet to take up. */
  placedTypes: string[];
  pendingTypes: string[];
}

export function configPolicy(definition: ClusterManagementAddOn): ConfigPolicy {
  const { installStrategy } = definition.spec;
  const hubManaged = isHubManaged(definition);
  const placements = hubManaged && installStrategy?.type === "Placements" ? (installStrategy.placements ?? []) : [];
  const progressions = definition.status?.installProgressions ?? [];
  const pending = placements.filter(
    (placement) =>
      !progressions.some(({ namespace, name }) => namespace === placement.namespace && name === placement.name),
  );
  const configsOf = (list: typeof placements): AddOnConfig[] => list.flatMap(({ configs = [] }) => configs);
  const history = progressions
    .flatMap(({ configReferences = [] }) => configReferences)
    .flatMap((each) => [...named(each, each.lastAppliedConfig), ...named(each, each.lastKnownGoodConfig)]);
  const defaults = defaultConfigs(definition);
  const record = recordOf(definition);
  const listed = desiredConfigs(definitionReferences(definition));
  const all = [
    ...defaults,
    ...configsOf(placements),
    ...listed,
    ...history,
    ...Object.values(record?.releases ?? {}).flat(),
  ];
  return {
    hubManaged,
    recorded: hubManaged && record !== undefined,
    defaults,
    vouched: [...new Set(all.map(configKey))].sort(),
    placedTypes: configsOf(placements).map(typeKey),
    pendingTypes: configsOf(pending).map(typeKey),
  };
}

/** The text of the config-spec-hash annotation. The hub compares it with the addon's status to see a rollout through. */
export function configHashes({ status }: Pick<ManagedClusterAddOn, "status">): string | undefined {
  const entries = (status?.configReferences ?? []).flatMap((reference) =>
    desiredConfigs([reference]).map((config) => [configKey(config), reference.desiredConfig?.specHash ?? ""]),
  );
  return entries.length > 0 ? goJson(Object.fromEntries(entries)) : undefined;
}
