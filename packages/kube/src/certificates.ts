// X.509 certificates and signing requests, as PEM text. Loading x509 is slow, so the package's index leaves this out.
import "reflect-metadata";
import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject, webcrypto } from "node:crypto";
import * as x509 from "@peculiar/x509";
import { messageOf, SpokewiseError } from "@spokewise/api";

/** Kubernetes reads the common name as the user, and each organization as a group. */
export interface Subject {
  commonName: string;
  organizations?: readonly string[];
  organizationalUnits?: readonly string[];
}

/** Whom a certificate is for. */
export interface Identity extends Subject {
  dnsNames?: readonly string[];
  ipAddresses?: readonly string[];
}

export interface KeyedCertificate {
  certPem: string;
  keyPem: string;
}

export interface Validity {
  lifetimeSeconds: number;
  /** Milliseconds since the epoch. Defaults to the wall clock. */
  now?: number;
}

export interface SigningOptions extends Validity {
  usages: readonly ("server" | "client")[];
}

export interface ParsedCsr extends Required<Identity> {
  /** Whether the requester holds the private key. */
  signatureValid: boolean;
  /** What else it says about its subject, such as an email address or a second common name. A signer may copy that. */
  extras: string[];
}

export interface ParsedCertificate extends Required<Identity> {
  /** Milliseconds since the epoch. */
  notBefore: number;
  notAfter: number;
}

// A new certificate must already be valid on a machine whose clock runs behind.
const BACKDATE_MS = 5 * 60_000;
const CURVES: Record<string, string> = { prime256v1: "P-256", secp384r1: "P-384", secp521r1: "P-521" };
const PURPOSES = { server: x509.ExtendedKeyUsage.serverAuth, client: x509.ExtendedKeyUsage.clientAuth };

/** A new ECDSA P-256 private key, in PKCS#8. */
export function generateKey(): string {
  return generateKeyPairSync("ec", {
    namedCurve: "P-256",
    privateKeyEncoding: { type: "pkcs8", format: "pem" },
    publicKeyEncoding: { type: "spki", format: "pem" },
  }).privateKey;
}

/** A self-signed certificate authority with a new key. */
export async function createAuthority(options: Subject & Validity): Promise<KeyedCertificate> {
  const { lifetimeSeconds, now = Date.now() } = options;
  const keyPem = generateKey();
  const keys = await importKeys(readKey(keyPem));
  const { digitalSignature, keyCertSign, cRLSign } = x509.KeyUsageFlags;
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    name: nameOf(options),
    keys,
    notBefore: new Date(now - BACKDATE_MS),
    notAfter: new Date(now + lifetimeSeconds * 1000),
    extensions: [
      new x509.BasicConstraintsExtension(true, undefined, true),
      new x509.KeyUsagesExtension(digitalSignature | keyCertSign | cRLSign, true),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
    ],
  });
  return { certPem: toPem(certificate), keyPem };
}

/** A certificate for `keyPem`, or for a new key. It never outlives the authority. */
export async function issueCertificate(
  authority: KeyedCertificate,
  { keyPem = generateKey(), ...options }: Identity & SigningOptions & { keyPem?: string },
): Promise<KeyedCertificate> {
  const publicKey = new x509.PublicKey(spkiOf(readKey(keyPem)));
  return { certPem: await sign(authority, nameOf(options), publicKey, options), keyPem };
}

/** A signing request for `keyPem`, or for a new key. */
export async function createCsr({
  keyPem = generateKey(),
  ...identity
}: Identity & { keyPem?: string }): Promise<{ csrPem: string; keyPem: string }> {
  const keys = await importKeys(readKey(keyPem));
  const request = await x509.Pkcs10CertificateRequestGenerator.create({
    name: nameOf(identity),
    keys,
    signingAlgorithm: { name: keys.privateKey.algorithm.name, hash: "SHA-256" },
    extensions: alternativeNames(identity),
  });
  return { csrPem: toPem(request), keyPem };
}

/** Throws CSR_INVALID if the text is no signing request. A bad signature is reported in the result. */
export async function parseCsr(csrPem: string): Promise<ParsedCsr> {
  const { request, identity } = readCsr(csrPem);
  return { ...identity, signatureValid: await verifies(request), extras: extrasOf(request) };
}

/** The key that a signing request asks to have certified. */
export const csrPublicKey = (csrPem: string): KeyObject => createPublicKey(toPem(readCsr(csrPem).request.publicKey));

/** Grants a request's subject, DNS names and IP addresses. Other extensions it asks for, such as being a CA, are left out. */
export async function signCsr(authority: KeyedCertificate, csrPem: string, options: SigningOptions): Promise<string> {
  const { request, identity } = readCsr(csrPem);
  if (!(await verifies(request))) {
    const message = `The signing request of "${identity.commonName}" is not signed by its own key. Create it again.`;
    throw new SpokewiseError("CSR_INVALID", message, { terminal: true });
  }
  return sign(authority, request.subjectName, request.publicKey, { ...options, ...identity });
}

/** Reads the first certificate of a PEM file. Throws CERTIFICATE_INVALID if there is none. */
export function parseCertificate(certPem: string): ParsedCertificate {
  return decode("CERTIFICATE_INVALID", "certificate", () => {
    const certificate = new x509.X509Certificate(derOf(certPem, "CERTIFICATE"));
    const { notBefore, notAfter } = certificate;
    return { ...identityOf(certificate), notBefore: notBefore.getTime(), notAfter: notAfter.getTime() };
  });
}

async function sign(
  authority: KeyedCertificate,
  subject: x509.Name,
  publicKey: x509.PublicKey,
  { usages, lifetimeSeconds, now = Date.now(), ...identity }: Identity & SigningOptions,
): Promise<string> {
  const { issuer, key } = readAuthority(authority, now);
  const issuerKeyId = issuer.getExtension(x509.SubjectKeyIdentifierExtension)?.keyId;
  const { digitalSignature, keyEncipherment } = x509.KeyUsageFlags;
  const isRsa = createPublicKey(toPem(publicKey)).asymmetricKeyType === "rsa";
  const purposes = usages.map((usage) => PURPOSES[usage]);
  const certificate = await x509.X509CertificateGenerator.create({
    subject,
    issuer: issuer.subjectName,
    publicKey,
    signingKey: (await importKeys(key)).privateKey,
    notBefore: new Date(now - BACKDATE_MS),
    notAfter: new Date(Math.min(now + lifetimeSeconds * 1000, issuer.notAfter.getTime())),
    extensions: [
      new x509.BasicConstraintsExtension(false, undefined, true),
      new x509.KeyUsagesExtension(isRsa ? digitalSignature | keyEncipherment : digitalSignature, true),
      new x509.ExtendedKeyUsageExtension(purposes),
      ...(issuerKeyId ? [new x509.AuthorityKeyIdentifierExtension(issuerKeyId)] : []),
      ...alternativeNames(identity),
    ],
  });
  return toPem(certificate);
}

function readAuthority({ certPem, keyPem }: KeyedCertificate, now: number) {
  const issuer = decode("CERTIFICATE_INVALID", "CA certificate", () => {
    return new x509.X509Certificate(derOf(certPem, "CERTIFICATE"));
  });
  const key = readKey(keyPem);
  const refuse = (problem: string) =>
    new SpokewiseError("AUTHORITY_INVALID", `The CA "${issuer.subject}" ${problem}`, { terminal: true });
  if (!spkiOf(key).equals(Buffer.from(issuer.publicKey.rawData))) {
    throw refuse("was given a key that does not belong to its certificate. Supply the matching pair.");
  }
  if (issuer.notAfter.getTime() <= now) throw refuse(`expired at ${issuer.notAfter.toISOString()}. Renew it.`);
  return { issuer, key };
}

function readCsr(csrPem: string) {
  return decode("CSR_INVALID", "signing request", () => {
    const request = new x509.Pkcs10CertificateRequest(derOf(csrPem, "CERTIFICATE REQUEST"));
    return { request, identity: identityOf(request) };
  });
}

const verifies = (request: x509.Pkcs10CertificateRequest) => request.verify().catch(() => false);
const readKey = (keyPem: string) => decode("KEY_INVALID", "private key", () => createPrivateKey(keyPem.trim()));
const spkiOf = (key: KeyObject) => createPublicKey(key).export({ type: "spki", format: "der" });
const toPem = (data: { toString(format: "pem"): string }) => `${data.toString("pem")}\n`;

function decode<T>(code: string, what: string, read: () => T): T {
  try {
    return read();
  } catch (cause) {
    const message = `Cannot read the ${what}: ${messageOf(cause)}. Supply it as unencrypted PEM.`;
    throw new SpokewiseError(code, message, { terminal: true, cause });
  }
}

function derOf(pem: string, label: string): Buffer {
  const body = new RegExp(`-----BEGIN ${label}-----([^-]*)-----END ${label}-----`).exec(pem)?.[1];
  if (!body) throw new Error(`it has no ${label} block`);
  return Buffer.from(body, "base64");
}

async function importKeys(key: KeyObject): Promise<webcrypto.CryptoKeyPair> {
  const namedCurve = CURVES[key.asymmetricKeyDetails?.namedCurve ?? ""];
  if (!namedCurve && key.asymmetricKeyType !== "rsa") {
    const message = `Cannot sign with this ${key.asymmetricKeyType} key. Use RSA, or ECDSA on P-256, P-384 or P-521.`;
    throw new SpokewiseError("KEY_INVALID", message, { terminal: true });
  }
  const algorithm = namedCurve ? { name: "ECDSA", namedCurve } : { name: "RSASSA-PKCS1-v1_5", hash: "SHA-256" };
  const pkcs8 = key.export({ type: "pkcs8", format: "der" });
  return {
    privateKey: await webcrypto.subtle.importKey("pkcs8", pkcs8, algorithm, false, ["sign"]),
    publicKey: await webcrypto.subtle.importKey("spki", spkiOf(key), algorithm, true, ["verify"]),
  };
}

function nameOf({ commonName, organizations = [], organizationalUnits = [] }: Subject): x509.Name {
  // Given plain strings, the library would interpret quotes, backslashes and a leading "#".
  const parts = (type: string, values: readonly string[]) => values.map((utf8String) => ({ [type]: [{ utf8String }] }));
  return new x509.Name([
    ...parts("O", organizations),
    ...parts("OU", organizationalUnits),
    ...parts("CN", [commonName]),
  ]);
}

function alternativeNames({ dnsNames = [], ipAddresses = [] }: Identity): x509.Extension[] {
  const names = [
    ...dnsNames.map((value) => ({ type: "dns" as const, value })),
    ...ipAddresses.map((value) => ({ type: "ip" as const, value })),
  ];
  return names.length > 0 ? [new x509.SubjectAlternativeNameExtension(names)] : [];
}

const alternativeNamesIn = (extensions: readonly x509.Extension[]) =>
  extensions.flatMap((extension) =>
    extension instanceof x509.SubjectAlternativeNameExtension ? extension.names.items : [],
  );

function extrasOf({ subjectName, extensions, attributes }: x509.Pkcs10CertificateRequest): string[] {
  const types = subjectName.toJSON().flatMap((part) => Object.keys(part));
  const otherNames = alternativeNamesIn(extensions).filter(({ type }) => type !== "dns" && type !== "ip");
  return [
    ...types.filter((type) => !["CN", "O", "OU"].includes(type)),
    ...(subjectName.getField("CN").length > 1 ? ["CN"] : []),
    ...otherNames.map(({ type }) => type),
    // The library reads extensions from one attribute, and Go from all of them.
    ...(attributes.length > 1 ? ["attributes"] : []),
  ];
}

function identityOf({ subjectName, extensions }: x509.X509Certificate | x509.Pkcs10CertificateRequest) {
  const names = alternativeNamesIn(extensions);
  const namesOf = (type: string) => names.filter((name) => name.type === type).map(({ value }) => value);
  return {
    // Of several common names Kubernetes takes the last, so that is the one an approver must judge.
    commonName: subjectName.getField("CN").at(-1) ?? "",
    organizations: subjectName.getField("O"),
    organizationalUnits: subjectName.getField("OU"),
    dnsNames: namesOf("dns"),
    ipAddresses: namesOf("ip"),
  };
}
