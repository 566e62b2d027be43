import type { Static, TSchema } from "typebox";
import type { KubeObject } from "../object.js";

type Flat<T> = { [Key in keyof T]: T[Key] } & {};

/**
 * The objects that a resource schema describes. Being one flat type, they also pass for a `Manifest`.
 * `Defaulted` names the fields that the API server always fills in.
 */
export type Resource<S extends TSchema, Defaulted extends keyof Static<S> = never> = Flat<
  KubeObject & Static<S> & Required<Pick<Static<S>, Defaulted>>
>;

/** The type of a field that is present. */
export type Field<T, Key extends keyof T> = NonNullable<T[Key]>;

/** The type of the items of a list field. */
export type Item<T, Key extends keyof T> = NonNullable<T[Key]> extends (infer Element)[] ? Element : never;
