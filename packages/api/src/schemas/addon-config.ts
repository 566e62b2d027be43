// How both addon kinds, in both versions, refer to configs.
import { int64, object, refine, string } from "./field.js";
import { NOT_EMPTY } from "./meta.js";

export const configTypeFields = {
  group: string("The config's API group. Empty for the core group.", { default: "" }),
  resource: string("The config's plural, lower-case resource name.", NOT_EMPTY),
};

export const configNameFields = {
  namespace: string("The config's namespace. Empty if it is cluster-scoped."),
  name: string("The config's name.", NOT_EMPTY),
};

export const addOnConfig = object(
  "An object that configures the addon.",
  { ...configTypeFields, ...configNameFields },
  { required: ["resource", "name"] },
);

export const desiredConfig = object(
  "The config that should be in effect.",
  { ...configNameFields, specHash: string("The hash of the config's content.") },
  { required: ["name"] },
);

export const lastAppliedConfig = refine(desiredConfig, { description: "The config that was last rolled out in full." });

export const addOnMeta = object("How user interfaces present the addon.", {
  displayName: string("A name for people."),
  description: string("What the addon does."),
});

export const addOnConfiguration = object("Deprecated: a single config resource. Use configs instead.", {
  crdName: string("The name of its CustomResourceDefinition."),
  crName: string("Its name."),
  lastObservedGeneration: int64("Its generation when last seen."),
});
