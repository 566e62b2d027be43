// Builders for the part of TypeBox that Kubernetes accepts as a structural schema. Each one resolves its type at
// once, so that declarations show plain object types and no importer pays for walking a schema tree.
import Type, { type Static, type TSchemaOptions, type TUnsafe } from "typebox";

export type Schema<T = unknown> = TUnsafe<T>;
export type Fields = Record<string, Schema>;

type Flat<T> = { [Key in keyof T]: T[Key] } & {};
type Shape<F extends Fields, Required extends keyof F> = Flat<
  { [Key in Required]: Static<F[Key]> } & { [Key in Exclude<keyof F, Required>]?: Static<F[Key]> }
>;

export const string = (description: string, options?: TSchemaOptions): Schema<string> =>
  Type.Unsafe(Type.String({ description, ...options }));

export const boolean = (description: string): Schema<boolean> => Type.Unsafe(Type.Boolean({ description }));

export const integer = (description: string, options?: TSchemaOptions): Schema<number> =>
  Type.Unsafe(Type.Integer({ description, ...options }));

export const int32 = (description: string, options?: TSchemaOptions): Schema<number> =>
  integer(description, { format: "int32", ...options });

export const int64 = (description: string, options?: TSchemaOptions): Schema<number> =>
  integer(description, { format: "int64", ...options });

export const time = (description: string): Schema<string> => string(description, { format: "date-time" });

export const choice = <const Value extends string>(
  description: string,
  values: Value[],
  options?: { default: NoInfer<Value> },
): Schema<Value> => Type.Unsafe(Type.String({ description, enum: values, ...options }));

export const intOrString = (description: string, options: TSchemaOptions): Schema<number | string> =>
  Type.Unsafe({
    description,
    anyOf: [{ type: "integer" }, { type: "string" }],
    "x-kubernetes-int-or-string": true,
    ...options,
  });

export const list = <T>(description: string, item: Schema<T>, options?: TSchemaOptions): Schema<T[]> =>
  Type.Unsafe(Type.Array(item, { description, ...options }));

export const strings = (description: string, options?: TSchemaOptions): Schema<string[]> =>
  Type.Unsafe(Type.Array(Type.String(), { description, ...options }));

/** A list whose items are unique by `keys`, and which server-side apply merges item by item. */
export const keyedList = <T>(description: string, keys: NoInfer<keyof T>[], item: Schema<T>): Schema<T[]> =>
  list(description, item, { "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": keys });

export const map = <T>(description: string, value: Schema<T>): Schema<Record<string, T>> =>
  Type.Unsafe({ description, type: "object", additionalProperties: value });

/** Fields are optional unless `required` names them. */
export function object<F extends Fields, Required extends keyof F & string = never>(
  description: string,
  fields: F,
  options: { required?: Required[]; default?: object; [keyword: `x-kubernetes-${string}`]: unknown } = {},
): Schema<Shape<F, NoInfer<Required>>> {
  return Type.Unsafe({ description, type: "object", properties: fields, ...options });
}

/** The schema of a whole object. Its type holds `fields` only: `KubeObject` supplies the rest. */
export function resource<F extends Fields, Required extends keyof F & string = never>(
  description: string,
  fields: F,
  options: { required?: Required[] } = {},
): Schema<Shape<F, NoInfer<Required>>> {
  const header = {
    apiVersion: string("The group and version of this object's schema."),
    kind: string("The kind of this object."),
    metadata: { type: "object" },
  };
  return Type.Unsafe({ description, type: "object", properties: { ...header, ...fields }, ...options });
}

/** A shared schema with the description or default that it has in one place. */
export const refine = <T>(schema: Schema<T>, options: TSchemaOptions): Schema<T> =>
  Type.Unsafe({ ...schema, ...options });
