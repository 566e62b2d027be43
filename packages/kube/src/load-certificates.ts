import type * as certificates from "./certificates.js";

let loading: Promise<typeof certificates> | undefined;

/**
 * The certificates module, loaded on first use. The promise is kept because jest refuses even a repeated `import()`
 * once one of several concurrent tests has ended.
 */
export const loadCertificates = (): Promise<typeof certificates> => (loading ??= import("./certificates.js"));
