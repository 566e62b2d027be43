/** Marks what Spokewise installs, so that an installer can tell it from the same object of a stock OCM. */
export const MANAGED_BY_LABEL = "app.kubernetes.io/managed-by";
export const MANAGED_BY_SPOKEWISE = "spokewise";
