import "reflect-metadata";
import { createPrivateKey, generateKeyPairSync, webcrypto, X509Certificate } from "node:crypto";
import { expect, test } from "@jest/globals";
import * as x509 from "@peculiar/x509";
import fc from "fast-check";
import {
  createAuthority,
  createCsr,
  generateKey,
  issueCertificate,
  parseCertificate,
  parseCsr,
  signCsr,
} from "./certificates.js";

const now = Date.UTC(2030, 0, 1);
const ca = await createAuthority({ commonName: "ca", lifetimeSeconds: 3600, now });
const client = { usages: ["client"], lifetimeSeconds: 60, now } as const;
const identity = {
  commonName: "agent",
  organizations: ["one", "two"],
  organizationalUnits: ["unit"],
  dnsNames: ["hub.example"],
  ipAddresses: ["127.0.0.1", "::1"],
};

function issuedBy(certPem, authority) {
  const [certificate, issuer] = [new X509Certificate(certPem), new X509Certificate(authority.certPem)];
  return certificate.checkIssued(issuer) && certificate.verify(issuer.publicKey);
}

async function foreignKeys(algorithm) {
  const keys = await webcrypto.subtle.generateKey(algorithm, true, ["sign", "verify"]);
  const der = Buffer.from(await webcrypto.subtle.exportKey("pkcs8", keys.privateKey));
  return { keys, key: createPrivateKey({ key: der, format: "der", type: "pkcs8" }) };
}

test("a certificate carries its names and purposes, and matches its key", async () => {
  const { certPem, keyPem } = await issueCertificate(ca, { ...identity, ...client, usages: ["server", "client"] });
  const certificate = new X509Certificate(certPem);
  expect(issuedBy(certPem, ca)).toBe(true);
  expect(certificate.checkPrivateKey(createPrivateKey(keyPem))).toBe(true);
  expect(certificate.subject).toBe("O=one\nO=two\nOU=unit\nCN=agent");
  expect([certificate.checkHost("hub.example"), certificate.checkIP("::1")]).toEqual(["hub.example", "::1"]);
  expect(certificate.keyUsage).toEqual(["1.3.6.1.5.5.7.3.1", "1.3.6.1.5.5.7.3.2"]);
  expect(parseCertificate(certPem)).toEqual({ ...identity, notBefore: now - 300_000, notAfter: now + 60_000 });
});

test("a certificate never outlives its authority", async () => {
  const { certPem } = await issueCertificate(ca, { ...identity, ...client, lifetimeSeconds: 86_400 });
  expect(parseCertificate(certPem).notAfter).toBe(now + 3_600_000);
});

test("any text in a subject stays text, through a request and into its certificate", async () => {
  const text = fc.string({ unit: "grapheme", minLength: 1 });
  const examples = ["a,O=system:masters", "a+O=b", '"quoted"', "#0c0161", "back\\slash"].map((name) => [name, [name]]);
  const property = fc.asyncProperty(text, fc.array(text, { maxLength: 3 }), async (commonName, organizations) => {
    const { csrPem } = await createCsr({ commonName, organizations });
    expect(await parseCsr(csrPem)).toMatchObject({ commonName, organizations, signatureValid: true });
    expect(parseCertificate(await signCsr(ca, csrPem, client))).toMatchObject({ commonName, organizations });
  });
  await fc.assert(property, { seed: 1, numRuns: 15, examples });
});

test("a signed request keeps its key and its alternative names", async () => {
  const keyPem = generateKey();
  const certPem = await signCsr(ca, (await createCsr({ ...identity, keyPem })).csrPem, client);
  expect(new X509Certificate(certPem).checkPrivateKey(createPrivateKey(keyPem))).toBe(true);
  expect(parseCertificate(certPem)).toMatchObject(identity);
});

const rsa = { name: "RSASSA-PKCS1-v1_5", hash: "SHA-256", modulusLength: 2048, publicExponent: Buffer.of(1, 0, 1) };
const ec = { name: "ECDSA", hash: "SHA-256", namedCurve: "P-384" };

test.each([
  { algorithm: rsa, type: "pkcs1" },
  { algorithm: rsa, type: "pkcs8" },
  { algorithm: ec, type: "sec1" },
])("an authority with an $algorithm.name key in $type signs", async ({ algorithm, type }) => {
  const { keys, key } = await foreignKeys(algorithm);
  const root = await x509.X509CertificateGenerator.createSelfSigned({ name: "CN=x", keys, notBefore: new Date(now) });
  const asSaved = (pem) => `\uFEFF${pem.replaceAll("\n", "\r\n")}`;
  const authority = { certPem: root.toString(), keyPem: key.export({ type, format: "pem" }) };
  const saved = { certPem: asSaved(authority.certPem), keyPem: asSaved(authority.keyPem) };
  expect(issuedBy((await issueCertificate(saved, { ...identity, ...client })).certPem, authority)).toBe(true);
});

test("a request cannot make itself an authority, and its last common name counts", async () => {
  const request = await x509.Pkcs10CertificateRequestGenerator.create({
    name: "CN=first, CN=last",
    keys: (await foreignKeys(ec)).keys,
    signingAlgorithm: ec,
    extensions: [new x509.BasicConstraintsExtension(true)],
  });
  expect((await parseCsr(request.toString())).commonName).toBe("last");
  const certificate = new x509.X509Certificate(await signCsr(ca, request.toString(), client));
  expect(certificate.getExtension(x509.BasicConstraintsExtension).ca).toBe(false);
});

test("an altered request is reported, and is not signed", async () => {
  const der = Buffer.from(x509.PemConverter.decodeFirst((await createCsr(identity)).csrPem));
  der.write("admin", der.indexOf("agent"));
  const altered = x509.PemConverter.encode(der, "CERTIFICATE REQUEST");
  expect(await parseCsr(altered)).toMatchObject({ commonName: "admin", signatureValid: false });
  await expect(signCsr(ca, altered, client)).rejects.toMatchObject({ code: "CSR_INVALID" });
});

const issue = (change, at = now) => issueCertificate({ ...ca, ...change }, { ...identity, ...client, now: at });
const ed25519 = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });

test.each([
  { input: "a certificate in place of a request", run: () => parseCsr(ca.certPem), code: "CSR_INVALID" },
  { input: "an empty CA certificate", run: () => issue({ certPem: "" }), code: "CERTIFICATE_INVALID" },
  { input: "a CA key that is no key", run: () => issue({ keyPem: "key" }), code: "KEY_INVALID" },
  { input: "another CA's key", run: () => issue({ keyPem: generateKey() }), code: "AUTHORITY_INVALID" },
  { input: "an expired CA", run: () => issue({}, now + 3_600_000), code: "AUTHORITY_INVALID" },
  { input: "an Ed25519 key", run: () => createCsr({ ...identity, keyPem: ed25519 }), code: "KEY_INVALID" },
])("$input is refused with $code", async ({ run, code }) => {
  await expect(run()).rejects.toMatchObject({ code, terminal: true });
});
