export default {
  extensionsToTreatAsEsm: [".ts"],
  transform: { "\\.ts$": ["@swc/jest", { jsc: { target: "es2023" } }] },
  // Imports say ./addon.js, as Node would have it, and mean ./addon.ts.
  moduleNameMapper: { "^(\\.{1,2}/.*)\\.js$": "$1" },
  // Each fleet takes about 400 MiB for each of its clusters.
  maxWorkers: 1,
  // Longer than `waitFor` waits, so that you get its message and not jest's.
  testTimeout: 120_000,
};
