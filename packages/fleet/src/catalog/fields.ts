import { isRecord, type JsonObject } from "@spokewise/api";
import type { ValueField } from "./schemas.js";

const SCALARS = ["string", "integer", "number", "boolean"] as const;

const numberOr = (value: unknown): number | undefined => (typeof value === "number" ? value : undefined);

/** An `enum`, or a union of constants as TypeBox writes it. */
function choicesOf(schema: JsonObject): unknown[] | undefined {
  if (Array.isArray(schema.enum)) return schema.enum as unknown[];
  const forms = [schema.anyOf ?? schema.oneOf ?? schema].flat();
  return forms.every((form): form is JsonObject => isRecord(form) && "const" in form)
    ? forms.map((form) => form.const)
    : undefined;
}

/** The leaves of a values schema, in its order. A list, a map, a union or a reference is one field, of type `json`. */
export function fieldsOf(schema: unknown, path: string[] = [], needed = true, inherited?: unknown): ValueField[] {
  if (!isRecord(schema)) return [];
  const { properties, required, description = schema.title } = schema;
  const preset = inherited === undefined ? schema.default : inherited;
  if (isRecord(properties) && Object.keys(properties).length > 0) {
    return Object.entries(properties).flatMap(([key, property]) =>
      fieldsOf(
        property === true ? {} : property,
        [...path, key],
        needed && Array.isArray(required) && required.includes(key),
        isRecord(preset) && Object.hasOwn(preset, key) ? preset[key] : undefined,
      ),
    );
  }
  if (path.length === 0) return [];
  return [
    {
      path,
      type: SCALARS.find((type) => type === schema.type) ?? "json",
      description: typeof description === "string" ? description : undefined,
      required: needed && preset === undefined,
      default: preset,
      choices: choicesOf(schema),
      minimum: numberOr(schema.minimum),
      maximum: numberOr(schema.maximum),
    },
  ];
}
