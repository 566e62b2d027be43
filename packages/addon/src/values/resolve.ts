import type { JsonObject } from "@spokewise/api";
import { lazily } from "@spokewise/kube";
import type { ValuesContext, ValuesDeclaration, ValueSource } from "./declaration.js";
import { mergeValues, plainValues } from "./merge.js";
import type { Layer } from "./schema.js";
import { configVariables, originOf, valuesAnnotation } from "./sources.js";

export const loadSchema: () => Promise<typeof import("./schema.js")> = lazily(() => import("./schema.js"));

export const DEFAULT_SOURCES: readonly ValueSource[] = [configVariables, valuesAnnotation];

async function layerOf(source: ValueSource, position: string, context: ValuesContext): Promise<Layer> {
  if (typeof source !== "function") return { values: plainValues(source, position), origin: position };
  const known = originOf(source);
  const isNamed = source.name && source.name !== "defaults";
  const origin = known?.describe(context) ?? (isNamed ? `the function ${source.name}` : position);
  return { values: plainValues(await source(context), origin), origin, isText: known?.isText };
}

/** One cluster's values, merged and checked. An addon that declares none gets none, whatever is configured. */
export async function resolveValues(
  declaration: ValuesDeclaration | undefined,
  context: ValuesContext,
): Promise<JsonObject> {
  if (!declaration) return {};
  const { schema, defaults = {}, from = DEFAULT_SOURCES } = declaration;
  const layers = await Promise.all([
    layerOf(defaults, "the addon's values.defaults", context),
    ...from.map((source, index) => layerOf(source, `the addon's values.from[${index}]`, context)),
  ]);
  if (!schema) return mergeValues(...layers.map(({ values }) => values));
  // Only an addon with a schema pays for loading ajv.
  const { valuesBySchema } = await loadSchema();
  return valuesBySchema(schema, layers);
}
