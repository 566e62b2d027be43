import type { TObject } from "typebox";
import { CustomResourceDefinition, type Kind, type KubeObject } from "@spokewise/api/public";
import { Environment, EnvironmentAssignment, EnvironmentTemplate } from "./kinds.js";
import { READY } from "./names.js";
import { environment, environmentAssignment, environmentTemplate } from "./schemas.js";

function crdOf(of: Kind<KubeObject>, schema: TObject, columns: Record<string, string>): CustomResourceDefinition {
  const { group, version, kind, plural, namespaced } = of;
  const header = { apiVersion: { type: "string" }, kind: { type: "string" }, metadata: { type: "object" } };
  const whole = { ...schema, properties: { ...header, ...schema.properties } };
  return {
    apiVersion: CustomResourceDefinition.apiVersion,
    kind: CustomResourceDefinition.kind,
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: namespaced ? "Namespaced" : "Cluster",
      names: { kind, plural },
      versions: [
        {
          name: version,
          served: true,
          storage: true,
          ...("status" in schema.properties && { subresources: { status: {} } }),
          additionalPrinterColumns: [
            ...Object.entries(columns).map(([name, jsonPath]) => ({ name, jsonPath, type: "string" })),
            { name: "Age", jsonPath: ".metadata.creationTimestamp", type: "date" },
          ],
          // This drops TypeBox's hidden keys.
          schema: { openAPIV3Schema: JSON.parse(JSON.stringify(whole)) as object },
        },
      ],
    },
  };
}

const readiness = {
  Ready: `.status.conditions[?(@.type=="${READY}")].status`,
  Reason: `.status.conditions[?(@.type=="${READY}")].reason`,
};

export const environmentCrds = (): CustomResourceDefinition[] => [
  crdOf(Environment, environment, {
    Template: ".spec.template",
    Cluster: ".status.cluster",
    ...readiness,
    Expires: ".status.expiresAt",
  }),
  crdOf(EnvironmentTemplate, environmentTemplate, { Driver: ".spec.driver" }),
  crdOf(EnvironmentAssignment, environmentAssignment, readiness),
];
