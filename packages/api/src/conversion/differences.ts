// Where v1alpha1 and v1beta1 differ, and the plain translation of each place. It may lose things: see convert.ts.
import type { JsonObject } from "../json.js";
import type {
  ClusterManagementAddOn,
  ClusterManagementAddOnV1alpha1,
  ManagedClusterAddOn,
  ManagedClusterAddOnV1alpha1,
  Registration,
} from "../kinds/addon.js";
import type { Field, Item } from "../kinds/derive.js";
import { NO_DEFAULT_CONFIG } from "../names/addon.js";
import { KUBE_CLIENT_SIGNER } from "../names/cluster.js";
import { fields, integer, listOf, oneOf, type Shape, text } from "./shape.js";

export type AddonVersion = "v1alpha1" | "v1beta1";

interface Side<Own, Other> {
  /** The fields of the section that this version has in this place. */
  fields: Record<string, Shape>;
  /** Makes them from those of the other version. */
  from(other: Other): Own;
}

export interface Difference<Alpha = JsonObject, Beta = JsonObject> {
  /** Its key in the annotation of carried fields, and so part of a stored format. */
  name: string;
  section: "spec" | "status";
  v1alpha1: Side<Alpha, Beta>;
  v1beta1: Side<Beta, Alpha>;
}

type AlphaStatus = Field<ManagedClusterAddOnV1alpha1, "status">;
type BetaStatus = Field<ManagedClusterAddOn, "status">;
type AlphaRegistration = Item<AlphaStatus, "registrations">;

const CONFIG_TYPE = { group: text, resource: text };
const CONFIG_NAME = { namespace: text, name: text };
const HASHED_CONFIG = fields({ ...CONFIG_NAME, specHash: text }, "name");
const REFERENCE = {
  ...CONFIG_TYPE,
  desiredConfig: HASHED_CONFIG,
  lastAppliedConfig: HASHED_CONFIG,
  lastObservedGeneration: integer,
};
const IDENTITY = { user: text, groups: listOf(text) };
const DRIVER = oneOf("csr", "token");

const addOnConfiguration = (section: Difference["section"]): Difference => ({
  name: "addOnConfiguration",
  section,
  v1alpha1: {
    fields: { addOnConfiguration: fields({ crdName: text, crName: text, lastObservedGeneration: integer }) },
    from: () => ({}),
  },
  v1beta1: { fields: {}, from: () => ({}) },
});

const configs: Difference<ClusterManagementAddOnV1alpha1["spec"], ClusterManagementAddOn["spec"]> = {
  name: "configs",
  section: "spec",
  v1alpha1: {
    fields: { supportedConfigs: listOf(fields({ ...CONFIG_TYPE, defaultConfig: fields(CONFIG_NAME, "name") })) },
    from: ({ defaultConfigs }) => ({
      supportedConfigs: defaultConfigs?.map(({ namespace, name, ...type }) => ({
        ...type,
        defaultConfig: name && name !== NO_DEFAULT_CONFIG ? { namespace, name } : undefined,
      })),
    }),
  },
  v1beta1: {
    fields: { defaultConfigs: listOf(fields({ ...CONFIG_TYPE, ...CONFIG_NAME }, "name")) },
    from: ({ supportedConfigs }) => ({
      defaultConfigs: supportedConfigs?.map(({ defaultConfig = { name: NO_DEFAULT_CONFIG }, ...type }) => ({
        ...type,
        ...defaultConfig,
      })),
    }),
  },
};

const DEFAULT_REFERENCES = listOf(fields({ ...CONFIG_TYPE, desiredConfig: HASHED_CONFIG }));

const defaultReferences: Difference = {
  name: "defaultConfigReferences",
  section: "status",
  v1alpha1: {
    fields: { defaultconfigReferences: DEFAULT_REFERENCES },
    from: (beta) => ({ defaultconfigReferences: beta.defaultConfigReferences }),
  },
  v1beta1: {
    fields: { defaultConfigReferences: DEFAULT_REFERENCES },
    from: (alpha) => ({ defaultConfigReferences: alpha.defaultconfigReferences }),
  },
};

const configReferences: Difference<AlphaStatus, BetaStatus> = {
  name: "configReferences",
  section: "status",
  v1alpha1: {
    fields: { configReferences: listOf(fields({ ...REFERENCE, ...CONFIG_NAME }, "name")) },
    from: (beta) => ({
      configReferences: beta.configReferences?.map((reference) => {
        // v1alpha1 requires a name, and would refuse the next status write without one.
        const config = reference.desiredConfig ?? reference.lastAppliedConfig;
        return { ...reference, namespace: config?.namespace, name: config?.name ?? NO_DEFAULT_CONFIG };
      }),
    }),
  },
  v1beta1: {
    fields: { configReferences: listOf(fields(REFERENCE)) },
    from: (alpha) => ({ configReferences: alpha.configReferences?.map(({ namespace, name, ...rest }) => rest) }),
  },
};

function registrationUp(
  { signerName, subject }: AlphaRegistration,
  driver: AlphaStatus["kubeClientDriver"],
): Registration {
  const { organizationUnit, ...identity } = subject ?? {};
  if (signerName === KUBE_CLIENT_SIGNER)
    return { type: "kubeClient", kubeClient: { subject: subject && identity, driver } };
  return {
    type: "customSigner",
    customSigner: { signerName, subject: subject && { ...identity, organizationUnits: organizationUnit } },
  };
}

function registrationDown({ type, kubeClient, customSigner }: Registration): AlphaRegistration[] {
  if (type === "kubeClient") return [{ signerName: KUBE_CLIENT_SIGNER, subject: kubeClient?.subject }];
  // v1alpha1 has no way to write a registration without a signer.
  if (!customSigner) return [];
  const { signerName, subject } = customSigner;
  const { organizationUnits, ...identity } = subject ?? {};
  return [{ signerName, subject: subject && { ...identity, organizationUnit: organizationUnits } }];
}

const registrations: Difference<AlphaStatus, BetaStatus> = {
  name: "registrations",
  section: "status",
  v1alpha1: {
    fields: {
      registrations: listOf(
        fields({ signerName: text, subject: fields({ ...IDENTITY, organizationUnit: listOf(text) }) }),
      ),
      kubeClientDriver: DRIVER,
    },
    from: (beta) => ({
      registrations: beta.registrations?.flatMap(registrationDown),
      kubeClientDriver: beta.registrations?.find(({ type }) => type === "kubeClient")?.kubeClient?.driver,
    }),
  },
  v1beta1: {
    fields: {
      registrations: listOf(
        fields(
          {
            type: oneOf("kubeClient", "customSigner"),
            kubeClient: fields({ subject: fields(IDENTITY), driver: DRIVER }),
            customSigner: fields(
              { signerName: text, subject: fields({ ...IDENTITY, organizationUnits: listOf(text) }) },
              "signerName",
            ),
          },
          "type",
        ),
      ),
    },
    from: (alpha) => ({
      registrations: alpha.registrations?.map((entry) => registrationUp(entry, alpha.kubeClientDriver)),
    }),
  },
};

export const DIFFERENCES: ReadonlyMap<string, Difference[]> = new Map([
  ["ClusterManagementAddOn", [addOnConfiguration("spec"), configs, defaultReferences]],
  ["ManagedClusterAddOn", [addOnConfiguration("status"), configReferences, registrations]],
]);
