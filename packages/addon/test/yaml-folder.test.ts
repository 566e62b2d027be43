import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "@jest/globals";
import { goTemplates, helmChart, SOURCE_CHANNEL, yamlFolder } from "../src/index.js";
import { configMap, failureOf, folderWith, render } from "./render-fixtures.js";

test("YAML and JSON files are read in name order, with kubectl's meaning and the install namespace", async () => {
  const role = { apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole", metadata: { name: "role" } };
  const elsewhere = { apiVersion: "v1", kind: "Secret", metadata: { name: "s", namespace: "other" } };
  const folder = folderWith({
    "b/deep.YML": configMap("deep", "mode: 0440"),
    "a.json": JSON.stringify({ apiVersion: "v1", kind: "List", items: [role, elsewhere] }),
    "README.md": "# Not: a: manifest",
    ".a.yaml": "an editor's: copy: [",
  });
  expect(await render({ manifests: yamlFolder(pathToFileURL(folder)) })).toEqual([
    role,
    elsewhere,
    { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "deep", namespace: "agents" }, data: { mode: 288 } },
  ]);
});

test("a caller can change what it gets", async () => {
  const manifests = yamlFolder(join(folderWith({ "a.yaml": configMap("a", "key: one") }), "a.yaml"));
  (await manifests({ namespace: "agents" }))[0].data.key = "two";
  expect((await render({ manifests }))[0].data).toEqual({ key: "one" });
});

test.each([
  ["Kind: Secret\napiVersion: v1", /a\.yaml:6: .* kind is required/],
  [
    "{apiVersion: v1, kind: Secret, metadata: {name: s, labels: {v: 1.0}}}",
    /a\.yaml:6: Secret "s" .*labels\.v must be a string/,
  ],
  ...["CONFIGMAP", "configmap", "ConfigMap.", "ＣｏｎｆｉｇＭａｐ"].map((kind) => [
    `{apiVersion: v1, kind: ${kind}, metadata: {name: s}}`,
    /a\.yaml:6: .* kind must be spelled as in the API/,
  ]),
  ["hunter2", /a\.yaml:6: .* must be a Kubernetes object\.$/],
])("%j is refused at its line", async (document, want) => {
  const folder = folderWith({ "a.yaml": `${configMap("a")}---\n${document}` });
  expect(await failureOf(render({ manifests: yamlFolder(folder) }))).toMatch(want);
});

test("a folder without manifests is refused, since rendering nothing would uninstall the addon", () => {
  expect(() => yamlFolder(folderWith({ "notes.txt": "" }))).toThrow("has no .yaml, .yml or .json files");
});

test("an empty file is refused, and one with only a comment is not", async () => {
  const beside = (text) => render({ manifests: yamlFolder(folderWith({ "a.yaml": configMap("a"), "b.yaml": text })) });
  expect(await failureOf(beside("\n"))).toContain("b.yaml is empty");
  expect(await beside("# Nothing yet\n")).toHaveLength(1);
  expect(() => goTemplates(folderWith({ "a.yaml": "" }))).toThrow("only empty ones");
});

test.each([yamlFolder, helmChart, goTemplates])("%p announces its source, even a missing one", (create) => {
  const path = join(folderWith({}), "missing");
  const seen = [];
  const listener = (message) => seen.push(message);
  subscribe(SOURCE_CHANNEL, listener);
  expect(() => create(pathToFileURL(path).href)).toThrow(`${path}: it does not exist`);
  unsubscribe(SOURCE_CHANNEL, listener);
  expect(seen).toEqual([path]);
});
