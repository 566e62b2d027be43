import "reflect-metadata";
import { webcrypto } from "node:crypto";
import { expect, test } from "@jest/globals";
import * as x509 from "@peculiar/x509";
import { createCsr } from "@spokewise/kube/certificates";
import { contentProblem, requesterProblem } from "./approval.js";
import { credentialsOf } from "./credentials.js";

const installation = { cluster: "shop", addon: "logs" };
const [credential] = credentialsOf({ kubeClient: { subject: { user: "u", groups: ["z", "a"] } } }, installation);
const dns = "logs.addon.open-cluster-management.io";
const identity = { commonName: "u", organizations: credential.groups, dnsNames: [dns] };
const pemFor = async (changes = {}) => (await createCsr({ ...identity, ...changes })).csrPem;
const judge = async (pem, usages = ["digital signature", "key encipherment", "client auth"]) =>
  contentProblem({ spec: { request: Buffer.from(await pem).toString("base64"), usages } }, credential, installation);

async function handMade({ subject = [], names = [] }) {
  const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
  const request = await x509.Pkcs10CertificateRequestGenerator.create({
    // Go puts all organizations into one part of the name.
    name: [...subject, { O: credential.groups }, { CN: ["u"] }],
    keys: await webcrypto.subtle.generateKey(algorithm, false, ["sign", "verify"]),
    signingAlgorithm: algorithm,
    extensions: [new x509.SubjectAlternativeNameExtension([{ type: "dns", value: dns }, ...names])],
  });
  return request.toString();
}

async function altered() {
  const der = Buffer.from(x509.PemConverter.decodeFirst(await pemFor()));
  der[der.length - 1] ^= 1;
  return x509.PemConverter.encode(der, "CERTIFICATE REQUEST");
}

test.each([
  { rule: "the declared subject", pem: () => pemFor() },
  { rule: "groups in another order", pem: () => pemFor({ organizations: credential.groups.toReversed() }) },
  { rule: "a name laid out as Go does", pem: () => handMade({}) },
])("$rule passes", async ({ pem }) => {
  expect(await judge(pem())).toBeUndefined();
});

test.each([
  { rule: "another user", pem: () => pemFor({ commonName: "u2" }), problem: /user/ },
  { rule: "one more group", pem: () => pemFor({ organizations: [...credential.groups, "x"] }), problem: /groups/ },
  { rule: "a group too few", pem: () => pemFor({ organizations: ["z", "a"] }), problem: /groups/ },
  { rule: "a unit", pem: () => pemFor({ organizationalUnits: ["x"] }), problem: /units/ },
  { rule: "another DNS name", pem: () => pemFor({ dnsNames: [dns, "example.com"] }), problem: /DNS/ },
  { rule: "an IP address", pem: () => pemFor({ ipAddresses: ["192.0.2.1"] }), problem: /IP/ },
  { rule: "a URI", pem: () => handMade({ names: [{ type: "url", value: "spiffe://example.com/x" }] }), problem: /url/ },
  {
    rule: "an email address",
    pem: () => handMade({ names: [{ type: "email", value: "a@example.com" }] }),
    problem: /email/,
  },
  { rule: "a second common name", pem: () => handMade({ subject: [{ CN: ["other"] }] }), problem: /CN/ },
  { rule: "another subject field", pem: () => handMade({ subject: [{ L: ["here"] }] }), problem: /"L"/ },
  { rule: "a broken signature", pem: altered, problem: /own key/ },
  { rule: "two requests in one", pem: async () => (await pemFor()) + (await pemFor()), problem: /single/ },
  { rule: "text that is no request", pem: () => "hello", problem: /single/ },
  { rule: "server use", pem: () => pemFor(), usages: ["client auth", "server auth"], problem: /usages/ },
  { rule: "no client use", pem: () => pemFor(), usages: ["digital signature"], problem: /usages/ },
])("$rule is refused", async ({ pem, usages, problem }) => {
  expect(await judge(pem(), usages)).toMatch(problem);
});

const OCM = "system:open-cluster-management:";
const GRPC = "system:serviceaccount:open-cluster-management-hub:grpc-server-sa";

test.each([
  { who: "the cluster's agent", username: `${OCM}shop:a`, groups: [`${OCM}shop`], own: true },
  { who: "a cluster with a longer name", username: `${OCM}shop2:a`, groups: [`${OCM}shop2`], own: false },
  { who: "the right name without the group", username: `${OCM}shop:a`, groups: [], own: false },
  { who: "a name with more parts", username: `${OCM}shop:a:b`, groups: [`${OCM}shop`], own: false },
  { who: "the gRPC server, for the cluster", username: GRPC, noted: `${OCM}shop:a`, own: true },
  { who: "the gRPC server, for another", username: GRPC, noted: `${OCM}shop2:a`, own: false },
  { who: "someone who imitates its note", username: "eve", noted: `${OCM}shop:a`, own: false },
])("a request by $who is shop's own: $own", ({ username, groups, noted, own }) => {
  const metadata = { annotations: { "open-cluster-management.io/csr-user": noted } };
  expect(requesterProblem({ metadata, spec: { username, groups } }, "shop") === undefined).toBe(own);
});
