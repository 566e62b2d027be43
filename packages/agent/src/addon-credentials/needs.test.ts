import { expect, test } from "@jest/globals";
import { planConditions } from "./conditions.js";
import { needsOf, withDriver } from "./needs.js";
import { readToken } from "./token.js";

const addonWith = (...registrations) => ({ metadata: { namespace: "shop", name: "logs" }, status: { registrations } });
const client = (subject?) => ({ type: "kubeClient", kubeClient: { subject } });
const signer = { type: "customSigner", customSigner: { signerName: "example.com/a" } };
const GROUP = "system:open-cluster-management:cluster:shop:addon:logs";

test("subjects that a manager leaves out are OCM's defaults", () => {
  const namespace = "open-cluster-management-agent-addon";
  expect(needsOf(addonWith({ type: "kubeClient" }, signer), "csr")).toMatchObject([
    {
      secret: { namespace, name: "logs-hub-kubeconfig" },
      identity: { commonName: `${GROUP}:agent:logs`, organizations: [GROUP] },
    },
    {
      secret: { name: "logs-example.com-a-client-cert" },
      identity: { commonName: `${GROUP}:agent:logs`, organizations: [] },
    },
  ]);
});

test("the order of groups, and a repeated group, change nothing", () => {
  expect(needsOf(addonWith(client({ groups: ["b", "a", "b"] })), "csr")).toEqual(
    needsOf(addonWith(client({ groups: ["a", "b"] })), "csr"),
  );
});

test("of two registrations for one Secret the first counts, and one without a signer is skipped", () => {
  const needs = needsOf(
    addonWith(client({ user: "first" }), client({ user: "second" }), { type: "customSigner" }),
    "csr",
  );
  expect(needs.map(({ identity }) => identity.commonName)).toEqual(["first"]);
});

test("the token driver names its ServiceAccount, and leaves custom signers alone", () => {
  expect(withDriver(addonWith(signer, client({ user: "u", groups: ["g"] })), "token")).toEqual([
    signer,
    { type: "kubeClient", kubeClient: { driver: "token", subject: { user: "system:serviceaccount:shop:logs-agent" } } },
  ]);
});

const jwt = (claims) => `x.${Buffer.from(JSON.stringify(claims)).toString("base64url")}.x`;
const account = { "kubernetes.io": { serviceaccount: { uid: "u" } } };

test.each([
  {
    rule: "a token is renewed with a fifth of its life left",
    text: jwt({ iat: 100, exp: 1100, ...account }),
    renewAt: 900_000,
  },
  { rule: "one that never expires is replaced", text: jwt({ iat: 100, ...account }) },
  { rule: "one of no ServiceAccount is replaced", text: jwt({ iat: 100, exp: 1100 }) },
  { rule: "other text is replaced", text: "secret" },
])("$rule", ({ text, renewAt }) => {
  expect(readToken(text)?.renewAt).toBe(renewAt);
});

test.each([
  { rule: "all certificates are there", second: { validUntil: 1 }, statuses: ["True"] },
  { rule: "one is still to come", second: {}, statuses: [] },
  { rule: "one cannot be renewed", second: { validUntil: 1, problem: "denied" }, statuses: ["False"] },
])("when $rule, the shared condition is $statuses", ({ second, statuses }) => {
  const [a, b] = needsOf(addonWith(client(), signer), "csr");
  const { updates } = planConditions([
    { need: a, validUntil: 1 },
    { need: b, ...second },
  ]);
  expect(updates.map(({ status }) => status)).toEqual(statuses);
});
