import { readFileSync } from "node:fs";
import { browserPath, NO_BROWSER } from "./packages/dashboard/test/browser.js";

const { exports } = JSON.parse(readFileSync(new URL("package.json", import.meta.url), "utf8"));

// Examples import the public entry points, which tests take from source like everything else.
const entryPoints = Object.entries(exports)
  .filter(([, file]) => file.startsWith("./dist/"))
  .map(([subpath, file]) => [
    `^spokewise${subpath.slice(1)}$`,
    file.replace(/^\.\/dist\/([^/]+)\/(.*)\.js$/, "<rootDir>/packages/$1/src/$2.ts"),
  ]);

// In CI they run regardless, and so fail.
const skipBrowser = !browserPath && !process.env.CI;
if (skipBrowser) console.error(`Skipping the dashboard's browser tests. ${NO_BROWSER}`);

export default {
  roots: ["<rootDir>/packages", "<rootDir>/examples"],
  testMatch: ["**/*.test.ts"],
  testPathIgnorePatterns: ["/node_modules/", ...(skipBrowser ? ["[/-]browser\\.test\\.ts$"] : [])],
  modulePathIgnorePatterns: ["<rootDir>/packages/[^/]+/dist/"],
  extensionsToTreatAsEsm: [".ts"],
  transform: { "\\.ts$": ["@swc/jest", { jsc: { target: "es2023" } }] },
  moduleNameMapper: {
    "^(\\.{1,2}/.*)\\.js$": "$1",
    "^@spokewise/([^/]+)$": "<rootDir>/packages/$1/src/index.ts",
    "^@spokewise/([^/]+)/(.+)$": "<rootDir>/packages/$1/src/$2.ts",
    ...Object.fromEntries(entryPoints),
  },
  runner: "<rootDir>/test/support/two-lanes.js",
  setupFilesAfterEnv: ["<rootDir>/test/support/give-way.js"],
  // For each lane.
  maxWorkers: 1,
  // Concurrent tests mostly wait for timers.
  maxConcurrency: 10,
  // ES modules are never unloaded, so the worker is replaced before it grows too large.
  workerIdleMemoryLimit: "1GB",
  testTimeout: 120_000,
};
