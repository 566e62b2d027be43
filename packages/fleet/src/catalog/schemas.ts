// What `spokewise catalog` prints as JSON and the dashboard serves. Other modules import only the types.
import { Type, type Static } from "typebox";

const anyObject = Type.Unsafe<Record<string, unknown>>({ type: "object", additionalProperties: true });

const valueField = Type.Object(
  {
    path: Type.Array(Type.String(), { description: "The keys that lead to it." }),
    type: Type.Enum(["string", "integer", "number", "boolean", "json"], { type: "string" }),
    description: Type.Optional(Type.String()),
    required: Type.Boolean({
      description: "The schema requires it and has no default. The addon's code may supply it.",
    }),
    default: Type.Optional(Type.Unknown()),
    choices: Type.Optional(Type.Array(Type.Unknown())),
    minimum: Type.Optional(Type.Number()),
    maximum: Type.Optional(Type.Number()),
  },
  { description: "One value that can be set, from the schema." },
);

const catalogItem = Type.Object({
  name: Type.String(),
  version: Type.String({ description: "That of the manager which took the lead last. Empty if the addon has none." }),
  newerVersions: Type.Array(Type.String(), { description: "Those that ran before it, as after a rollback." }),
  displayName: Type.Optional(Type.String()),
  description: Type.Optional(Type.String()),
  takesValues: Type.Boolean({ description: "Whether values can be set when it is enabled." }),
  valuesSchema: Type.Optional(anyObject),
  fields: Type.Array(valueField),
  examples: Type.Array(
    Type.Object({ name: Type.String(), description: Type.Optional(Type.String()), values: anyObject }),
  ),
  signals: Type.Array(Type.String()),
});

export const catalog = Type.Object({
  items: Type.Array(catalogItem),
  unavailable: Type.Optional(
    Type.String({ description: "Why there are none: the hub has no catalog, or the caller may not list it." }),
  ),
});

export type Catalog = Static<typeof catalog>;
export type ValueField = Static<typeof valueField>;
export type CatalogItem = Static<typeof catalogItem>;
