import type { AgentAddon } from "../agent-addon.js";
import type { ValuesDeclaration, ValuesOf } from "./declaration.js";

/** Returns the addon as it is, with the type of `context.values` inferred from `values.schema`. */
export function defineAddon<const Schema extends object = object>(
  addon: Omit<AgentAddon<NoInfer<ValuesOf<Schema>>>, "values"> & { values?: ValuesDeclaration<Schema> },
): AgentAddon<ValuesOf<Schema>> {
  return addon;
}
