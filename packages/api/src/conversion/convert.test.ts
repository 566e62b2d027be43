import { describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import { HUB_DEFINITIONS } from "../catalog.js";
import {
  convertAddon,
  DEFAULT_ADDON_NAMESPACE,
  INSTALL_NAMESPACE_ANNOTATION,
  KUBE_CLIENT_SIGNER,
  NO_DEFAULT_CONFIG,
} from "../index.js";
import { validate } from "../validation.js";

const ALPHA = "addon.open-cluster-management.io/v1alpha1";
const BETA = "addon.open-cluster-management.io/v1beta1";
const ALPHA_FIELDS = "spokewise.io/v1alpha1-fields";
const BETA_FIELDS = "spokewise.io/v1beta1-fields";

const make =
  (kind) =>
  (apiVersion, { annotations, ...content } = {}) => ({
    apiVersion,
    kind,
    metadata: { name: "hello", ...(annotations && { annotations }) },
    spec: kind === "ManagedClusterAddOn" && apiVersion === ALPHA ? { installNamespace: DEFAULT_ADDON_NAMESPACE } : {},
    ...content,
  });
const addon = make("ManagedClusterAddOn");
const definition = make("ClusterManagementAddOn");

const type = { group: "", resource: "configmaps" };
const config = { namespace: "ns", name: "settings" };
const subject = { user: "u", groups: ["g"] };

describe("what both versions can say needs no carrying", () => {
  test.each([
    {
      rule: "a default config is flattened",
      alpha: definition(ALPHA, { spec: { supportedConfigs: [{ ...type, defaultConfig: config }] } }),
      beta: definition(BETA, { spec: { defaultConfigs: [{ ...type, ...config }] } }),
    },
    {
      rule: "a type without a default gets the reserved name",
      alpha: definition(ALPHA, { spec: { supportedConfigs: [type] } }),
      beta: definition(BETA, { spec: { defaultConfigs: [{ ...type, name: NO_DEFAULT_CONFIG }] } }),
    },
    {
      rule: "default config references are renamed",
      alpha: definition(ALPHA, { status: { defaultconfigReferences: [type] } }),
      beta: definition(BETA, { status: { defaultConfigReferences: [type] } }),
    },
    { rule: "the default install namespace needs no annotation", alpha: addon(ALPHA), beta: addon(BETA) },
    {
      rule: "another install namespace is an annotation",
      alpha: addon(ALPHA, { spec: { installNamespace: "agents" } }),
      beta: addon(BETA, { annotations: { [INSTALL_NAMESPACE_ANNOTATION]: "agents" } }),
    },
    {
      rule: "an annotation that names no namespace stays out of the spec",
      alpha: addon(ALPHA, { annotations: { [INSTALL_NAMESPACE_ANNOTATION]: "Not a name" } }),
      beta: addon(BETA, { annotations: { [INSTALL_NAMESPACE_ANNOTATION]: "Not a name" } }),
    },
    {
      rule: "a config reference is named after its desired config",
      alpha: addon(ALPHA, { status: { configReferences: [{ ...type, ...config, desiredConfig: config }] } }),
      beta: addon(BETA, { status: { configReferences: [{ ...type, desiredConfig: config }] } }),
    },
    {
      rule: "the signer decides a registration's type",
      alpha: addon(ALPHA, {
        status: {
          kubeClientDriver: "token",
          registrations: [
            { signerName: "example.com/s", subject: { ...subject, organizationUnit: ["ou"] } },
            { signerName: KUBE_CLIENT_SIGNER, subject },
          ],
        },
      }),
      beta: addon(BETA, {
        status: {
          registrations: [
            {
              type: "customSigner",
              customSigner: { signerName: "example.com/s", subject: { ...subject, organizationUnits: ["ou"] } },
            },
            { type: "kubeClient", kubeClient: { subject, driver: "token" } },
          ],
        },
      }),
    },
  ])("$rule", ({ alpha, beta }) => {
    expect(convertAddon(alpha, BETA)).toStrictEqual(beta);
    expect(convertAddon(beta, ALPHA)).toStrictEqual(alpha);
  });
});

describe("carried fields", () => {
  const withUnits = { signerName: KUBE_CLIENT_SIGNER, subject: { ...subject, organizationUnit: ["ou"] } };
  const addOnConfiguration = { crdName: "old" };

  test("an edit drops those of the place edited, and no others", () => {
    const stored = convertAddon(addon(ALPHA, { status: { addOnConfiguration, registrations: [withUnits] } }), BETA);
    expect(Object.keys(stored.metadata.annotations)).toEqual([ALPHA_FIELDS]);
    stored.status.registrations[0].kubeClient.subject.user = "other";
    expect(convertAddon(stored, ALPHA).status).toEqual({
      addOnConfiguration,
      registrations: [{ signerName: KUBE_CLIENT_SIGNER, subject: { ...subject, user: "other" } }],
    });
  });

  test("a driver set in v1alpha1 reaches every kubeClient registration", () => {
    const registrations = [
      { type: "kubeClient", kubeClient: { driver: "csr" } },
      { type: "kubeClient", kubeClient: {} },
    ];
    const read = convertAddon(addon(BETA, { status: { registrations } }), ALPHA);
    expect(Object.keys(read.metadata.annotations)).toEqual([BETA_FIELDS]);
    read.status.kubeClientDriver = "token";
    const token = { type: "kubeClient", kubeClient: { driver: "token" } };
    expect(convertAddon(read, BETA)).toEqual(addon(BETA, { status: { registrations: [token, token] } }));
  });

  test("a field removed in its own version stays removed, even if the client sends the old annotation", () => {
    const { annotations } = convertAddon(definition(ALPHA, { spec: { addOnConfiguration } }), BETA).metadata;
    expect(convertAddon(definition(ALPHA, { annotations }), BETA)).toEqual(definition(BETA));
  });

  test.each([
    "not JSON",
    "null",
    '{"registrations":{"registrations":7}}',
    '{"addOnConfiguration":{"addOnConfiguration":{"crdName":7}}}',
    '{"addOnConfiguration":{"namespace":"other"}}',
  ])("a damaged annotation is ignored: %s", (text) => {
    const stored = addon(BETA, { annotations: { [ALPHA_FIELDS]: text }, status: {} });
    expect(convertAddon(stored, ALPHA)).toEqual(addon(ALPHA, { status: {} }));
  });

  test("they are given up rather than exceed the limit on annotations", () => {
    const annotations = { large: "x".repeat(256 * 1024 - 20) };
    const stored = convertAddon(definition(ALPHA, { annotations, spec: { addOnConfiguration } }), BETA);
    expect(Object.keys(stored.metadata.annotations)).toEqual(["large"]);
  });
});

test.each([
  { rule: "another kind", object: make("AddOnTemplate")(ALPHA), to: BETA },
  { rule: "an unknown source", object: addon("example.com/v1beta1"), to: ALPHA },
  { rule: "an unknown target", object: addon(BETA), to: "v1alpha1" },
])("$rule is refused", ({ object, to }) => {
  expect(() => convertAddon(object, to)).toThrow(expect.objectContaining({ code: "CONVERSION_UNSUPPORTED" }));
});

const WORDS = ["a", "b", "", NO_DEFAULT_CONFIG, DEFAULT_ADDON_NAMESPACE, KUBE_CLIENT_SIGNER, "example.com/s", "None"];

/** Values of a schema as the API server holds them, with defaults filled in. Few words make coincidences likely. */
function valuesOf(schema) {
  if (schema.enum) return fc.constantFrom(...schema.enum);
  if (schema.format === "date-time") return fc.constant("2025-01-01T00:00:00Z");
  if (schema.type === "string") {
    const allowed = (word) => word.length >= (schema.minLength ?? 0) && new RegExp(schema.pattern ?? "").test(word);
    return fc.constantFrom(...WORDS.filter(allowed));
  }
  if (schema.type === "array") {
    const keys = schema["x-kubernetes-list-map-keys"];
    if (!keys) return fc.array(valuesOf(schema.items), { maxLength: 3 });
    return fc.uniqueArray(valuesOf(schema.items), {
      maxLength: 3,
      selector: (item) => keys.map((key) => item[key]).join(),
    });
  }
  if (schema.type !== "object") return fc.nat(2);
  const fields = Object.entries(schema.properties ?? {});
  const requiredKeys = fields
    .filter(([name, field]) => schema.required?.includes(name) || "default" in field)
    .map(([name]) => name);
  const model = Object.fromEntries(fields.map(([name, field]) => [name, valuesOf(field)]));
  return fc.record(model, { requiredKeys, noNullPrototype: true });
}

function objectsOf({ kind, schema }) {
  // In v1alpha1, the field is the place for the install namespace.
  const keys = kind.apiVersion === BETA ? ["note", INSTALL_NAMESPACE_ANNOTATION] : ["note"];
  const annotations = fc.dictionary(fc.constantFrom(...keys), fc.constantFrom(...WORDS), {
    minKeys: 1,
    maxKeys: keys.length,
    noNullPrototype: true,
  });
  return fc
    .tuple(valuesOf(schema), fc.option(annotations, { nil: undefined }))
    .map(([{ spec, status }, annotations]) =>
      make(kind.kind)(kind.apiVersion, { annotations, spec, ...(status && { status }) }),
    );
}

const directions = HUB_DEFINITIONS.filter(({ older, schema }) => older && older.schema !== schema).flatMap((stored) => [
  { from: stored, to: stored.older.kind },
  { from: stored.older, to: stored.kind },
]);

describe.each(directions)("$to.kind to $to.version", ({ from, to }) => {
  const options = { seed: 7, numRuns: 200 };
  const there = (object) => convertAddon(object, to.apiVersion);
  const back = (object) => convertAddon(object, from.kind.apiVersion);

  test("the result is valid, the input is untouched, and the way back loses nothing", () => {
    const property = fc.property(objectsOf(from), (object) => {
      const before = JSON.stringify(object);
      const converted = there(object);
      expect(JSON.stringify(object)).toBe(before);
      expect(validate(to, converted, { strict: true })).toEqual([]);
      expect(back(converted)).toStrictEqual(object);
      expect(there(back(converted))).toStrictEqual(converted);
    });
    fc.assert(property, options);
  });

  test("an edit under outdated carried fields reads back as it was written", () => {
    const property = fc.property(objectsOf(from), objectsOf(from), (earlier, later) => {
      const carrier = `spokewise.io/${from.kind.version}-fields`;
      const edited = there(later);
      const outdated = there(earlier).metadata.annotations?.[carrier] ?? "{}";
      edited.metadata.annotations = { ...edited.metadata.annotations, [carrier]: outdated };
      const { spec, status } = there(back(edited));
      expect({ spec, status }).toEqual({ spec: edited.spec, status: edited.status });
    });
    fc.assert(property, options);
  });
});
