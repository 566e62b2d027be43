// Carried fields come from an annotation, which anyone who may edit the object can write, and the API server does not
// validate what a conversion returns. One ill-typed field would break every Go client that lists the kind.
import { isRecord } from "../json.js";

export type Shape = (value: unknown) => boolean;

export const text: Shape = (value) => typeof value === "string";

export const integer: Shape = Number.isSafeInteger;

export const oneOf =
  (...values: unknown[]): Shape =>
  (value) =>
    values.includes(value);

export const listOf =
  (item: Shape): Shape =>
  (value) =>
    Array.isArray(value) && value.every(item);

/** An object with no fields but these. */
export const fields =
  (shapes: Record<string, Shape>, ...required: string[]): Shape =>
  (value) =>
    isRecord(value) &&
    required.every((name) => name in value) &&
    Object.entries(value).every(([name, field]) => Object.hasOwn(shapes, name) && shapes[name]?.(field));
