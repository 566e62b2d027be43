import "reflect-metadata";
import { webcrypto } from "node:crypto";
import { expect, test } from "@jest/globals";
import * as x509 from "@peculiar/x509";
import { CLUSTER_NAME_LABEL, clusterSubject, KUBE_CLIENT_SIGNER } from "@spokewise/api";
import { createCsr } from "@spokewise/kube/certificates";
import { readJoinRequest } from "./join-request.js";

const [shop, shop2] = [clusterSubject("shop", "a"), clusterSubject("shop2", "a")];
const asShop = { username: shop.commonName, groups: shop.organizations };
const joining = { cluster: "shop", agent: "a", renewal: false };

test.each([
  ["a first request", {}, joining],
  [
    "one without the group of all clusters",
    { subject: { ...shop, organizations: shop.organizations.slice(0, 1) } },
    joining,
  ],
  ["a renewal", { spec: asShop }, { ...joining, renewal: true }],
  ["one by the same user name outside the group", { spec: { ...asShop, groups: [] } }, joining],
  [
    "shop asking for shop2, under that label",
    { subject: shop2, label: "shop2", spec: asShop },
    { ...joining, cluster: "shop2" },
  ],
  ["shop2's user", { subject: { ...shop, commonName: shop2.commonName } }, undefined],
  ["shop2's group", { subject: { ...shop, organizations: shop2.organizations } }, undefined],
  ["a further group", { subject: { ...shop, organizations: [...shop.organizations, "admins"] } }, undefined],
  ["no agent name", { subject: clusterSubject("shop", "") }, undefined],
  ["an agent name with a colon", { subject: clusterSubject("shop", "addon:logs") }, undefined],
  ["a reserved name", { subject: clusterSubject("addon", "logs"), label: "addon" }, undefined],
  ["another signer", { spec: { signerName: "example.com/signer" } }, undefined],
  ["text that is no request", { spec: { request: btoa("hello") } }, undefined],
])("%s", async (_, { subject = shop, label = "shop", spec = {} }, want) => {
  const request = btoa((await createCsr(subject)).csrPem);
  const metadata = { labels: { [CLUSTER_NAME_LABEL]: label } };
  expect(
    await readJoinRequest({
      metadata,
      spec: { request, signerName: KUBE_CLIENT_SIGNER, username: "newcomer", ...spec },
    }),
  ).toEqual(want);
});

test.each([
  ["one common name", [{ CN: [shop.commonName] }], { ...joining, renewal: true }],
  ["shop2's name before its own", [{ CN: [shop2.commonName] }, { CN: [shop.commonName] }], undefined],
  [
    "its own last, in a type that Kubernetes skips",
    [{ CN: [shop2.commonName] }, { CN: [{ universalString: shop.commonName }] }],
    undefined,
  ],
  ["an email address", [{ CN: [shop.commonName] }, { E: ["shop@example.test"] }], undefined],
])("a renewal with %s", async (_, parts, want) => {
  const signingAlgorithm = { name: "ECDSA", hash: "SHA-256", namedCurve: "P-256" };
  const made = await x509.Pkcs10CertificateRequestGenerator.create({
    name: new x509.Name([...shop.organizations.map((group) => ({ O: [group] })), ...parts]),
    keys: await webcrypto.subtle.generateKey(signingAlgorithm, true, ["sign", "verify"]),
    signingAlgorithm,
  });
  const spec = { request: btoa(made.toString()), signerName: KUBE_CLIENT_SIGNER, ...asShop };
  expect(await readJoinRequest({ metadata: { labels: { [CLUSTER_NAME_LABEL]: "shop" } }, spec })).toEqual(want);
});
