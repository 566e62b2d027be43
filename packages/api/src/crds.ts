import { type Column, type Definition, HUB_DEFINITIONS, SPOKE_DEFINITIONS, type Version } from "./catalog.js";
import { CustomResourceDefinition } from "./core-kinds.js";
import { MANAGED_BY_LABEL, MANAGED_BY_SPOKEWISE } from "./names/spokewise.js";

type Spec = CustomResourceDefinition["spec"];

/** Where the API server finds a webhook: a `url` or a `service`, and the `caBundle` in base64. */
export type WebhookClientConfig = NonNullable<NonNullable<NonNullable<Spec["conversion"]>["webhook"]>["clientConfig"]>;

export interface HubCrdOptions {
  /** The conversion webhook. Without one, ManagedClusterAddOn and ClusterManagementAddOn are served as v1beta1 only. */
  conversion?: WebhookClientConfig;
}

// kubectl shows the age by itself only when a CRD has no columns.
const AGE: Column = { name: "Age", jsonPath: ".metadata.creationTimestamp", type: "date" };

function versionOf({ kind, schema }: Version, columns: Column[], storage: boolean): Spec["versions"][number] {
  // Schemas share their parts and carry TypeBox's hidden keys. The result is plain JSON that is the caller's own.
  const openAPIV3Schema = JSON.parse(JSON.stringify(schema)) as { properties: Record<string, object> };
  return {
    name: kind.version,
    served: true,
    storage,
    ...("status" in openAPIV3Schema.properties && { subresources: { status: {} } }),
    additionalPrinterColumns: [...columns, AGE].map((column) => ({ ...column })),
    schema: { openAPIV3Schema },
  };
}

function crdOf(definition: Definition, clientConfig?: WebhookClientConfig): CustomResourceDefinition {
  const { older, columns, shortNames } = definition;
  const { group, kind, plural, namespaced } = definition.kind;
  const needsWebhook = older !== undefined && older.schema !== definition.schema;
  const alsoServed = older && (clientConfig || !needsWebhook) ? [versionOf(older, columns, false)] : [];
  const webhook = needsWebhook && clientConfig && { conversionReviewVersions: ["v1"], clientConfig };
  return {
    apiVersion: CustomResourceDefinition.apiVersion,
    kind: CustomResourceDefinition.kind,
    metadata: { name: `${plural}.${group}`, labels: { [MANAGED_BY_LABEL]: MANAGED_BY_SPOKEWISE } },
    spec: {
      group,
      scope: namespaced ? "Namespaced" : "Cluster",
      names: {
        kind,
        listKind: `${kind}List`,
        plural,
        singular: kind.toLowerCase(),
        ...(shortNames && { shortNames: [...shortNames] }),
      },
      conversion: webhook ? { strategy: "Webhook", webhook } : { strategy: "None" },
      versions: [versionOf(definition, columns, true), ...alsoServed],
    },
  };
}

export const hubCrds = ({ conversion }: HubCrdOptions = {}): CustomResourceDefinition[] =>
  HUB_DEFINITIONS.map((definition) => crdOf(definition, conversion));

export const spokeCrds = (): CustomResourceDefinition[] => SPOKE_DEFINITIONS.map((definition) => crdOf(definition));
