import { readdirSync, readFileSync } from "node:fs";
import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import ts from "typescript-eslint";

const packages = new URL("packages/", import.meta.url);
const workspaces = readdirSync(packages);

/** A workspace's source may import only the siblings that its package.json names. */
function layering(workspace) {
  const { dependencies = {} } = JSON.parse(readFileSync(new URL(`${workspace}/package.json`, packages), "utf8"));
  const forbidden = workspaces.filter((name) => !(`@spokewise/${name}` in dependencies));
  const patterns = [
    { regex: `^@spokewise/(${forbidden.join("|")})(/|$)`, message: "Imports run one way: see docs/architecture.md." },
    { regex: `^(\\.\\./)+(${workspaces.join("|")})/src/`, message: "Import a sibling by its package name." },
  ];
  return {
    files: [`packages/${workspace}/src/**/*.ts`],
    ignores: ["**/*.test.ts"],
    rules: { "no-restricted-imports": ["error", { patterns }] },
  };
}

export default defineConfig(
  { ignores: ["**/dist/", "**/.turbo/", ".declarations/", "coverage/"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: ["error", "smart"] } },
  { files: ["**/*.ts", "**/*.tsx"], extends: [ts.configs.recommended] },
  {
    files: ["packages/*/src/**/*.ts", "examples/**/*.ts"],
    ignores: ["**/*.test.ts"],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { project: "./tsconfig.json", tsconfigRootDir: import.meta.dirname } },
    rules: { "@typescript-eslint/explicit-module-boundary-types": "error" },
  },
  { files: ["**/*.ts"], rules: { "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true }] } },
  {
    files: ["packages/dashboard/ui/**/*.{ts,tsx}"],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: {
      parserOptions: { project: "./packages/dashboard/ui/tsconfig.json", tsconfigRootDir: import.meta.dirname },
    },
    rules: { "@typescript-eslint/explicit-module-boundary-types": "error" },
  },
  workspaces.map(layering),
);
