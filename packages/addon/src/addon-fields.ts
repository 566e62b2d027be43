// Addon files are run without a type check, and a field that is mistyped would otherwise do nothing, silently.
import { isDnsLabel, isRecord, type JsonObject } from "@spokewise/api";
import { didYouMean } from "@spokewise/kube";
import type { AgentAddon } from "./agent-addon.js";

type Rule = readonly [expected: string, holds: (value: unknown) => boolean];

const isFunction = (value: unknown): boolean => typeof value === "function";
const isSource = (value: unknown): boolean => isRecord(value) || isFunction(value);
const TEXT: Rule = ["text", (value) => typeof value === "string"];

/** A field without a rule is checked where it is used. */
const FIELDS: Record<keyof AgentAddon, Rule | undefined> = {
  name: undefined,
  manifests: undefined,
  health: undefined,
  configs: undefined,
  manifestConfigs: undefined,
  registration: undefined,
  signals: undefined,
  examples: undefined,
  version: undefined,
  dependsOn: undefined,
  autoRollback: undefined,
  displayName: TEXT,
  description: TEXT,
  values: ["an object with `schema`, `defaults` or `from`", isRecord],
  namespace: [
    "a function, or up to 63 lower-case letters, digits and dashes",
    (value) => isFunction(value) || value === "" || (typeof value === "string" && isDnsLabel(value)),
  ],
  deploymentConfig: ["true or false", (value) => typeof value === "boolean"],
  hosted: ["true, false or a function", (value) => typeof value === "boolean" || isFunction(value)],
  clusterChanged: ["a function", isFunction],
  preDeleteTimeoutSeconds: ["a number from 0, or Infinity", (value) => typeof value === "number" && value >= 0],
};

const VALUES_FIELDS: Record<string, Rule> = {
  schema: ["a JSON Schema", isRecord],
  defaults: ["an object or a function", isSource],
  from: ["a list of objects and functions", (value) => Array.isArray(value) && value.every(isSource)],
};

function wrongType(object: JsonObject, rules: Record<string, Rule | undefined>, prefix = ""): string | undefined {
  for (const [field, rule] of Object.entries(rules)) {
    if (rule && object[field] !== undefined && !rule[1](object[field]))
      return `\`${prefix}${field}\` must be ${rule[0]}`;
  }
  return undefined;
}

/** An addon may keep state of its own, so only a name that is close to one of the fields left out is refused. */
function misspelt(addon: JsonObject): string | undefined {
  const prototype: unknown = Object.getPrototypeOf(addon);
  if (prototype && Object.getPrototypeOf(prototype)) return undefined;
  const unset = Object.keys(FIELDS).filter((field) => !(field in addon));
  for (const field of Object.keys(addon).filter((each) => !Object.hasOwn(FIELDS, each))) {
    const suggestion = didYouMean(field, unset);
    if (suggestion) return `it has the unknown field "${field}". ${suggestion} If not, rename it`;
  }
  return undefined;
}

function valuesProblem(values: JsonObject): string | undefined {
  const unknown = Object.keys(values).find((field) => !Object.hasOwn(VALUES_FIELDS, field));
  if (unknown === undefined) return wrongType(values, VALUES_FIELDS, "values.");
  return `\`values\` has no field "${unknown}". Put a schema in \`values.schema\`, and plain values in \`values.defaults\``;
}

export const fieldProblem = (addon: JsonObject): string | undefined =>
  misspelt(addon) ?? wrongType(addon, FIELDS) ?? (isRecord(addon.values) ? valuesProblem(addon.values) : undefined);
