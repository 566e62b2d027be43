// The webhook's CA and certificate. A new CA is trusted well before it signs, and the old one until after it has stopped.
import { createPrivateKey, X509Certificate } from "node:crypto";
import { isIP } from "node:net";
import { timestamp } from "@spokewise/api";
import {
  createAuthority,
  issueCertificate,
  parseCertificate,
  type KeyedCertificate,
} from "@spokewise/kube/certificates";

export interface Credentials {
  authority: KeyedCertificate;
  serving: KeyedCertificate;
  /** Takes over at `startsAt`, if the API server trusts it by then. */
  next?: KeyedCertificate & { startsAt: number };
  previousPem?: string;
}

export interface Needs {
  host: string;
  lifetimeMs: number;
  now: number;
}

export type RenewalStep = "create" | "add-host" | "announce" | "switch";

const expiryOf = ({ certPem }: KeyedCertificate): number => Date.parse(new X509Certificate(certPem).validTo);

function covers({ certPem }: KeyedCertificate, host: string): boolean {
  const certificate = new X509Certificate(certPem);
  return (isIP(host) ? certificate.checkIP(host) : certificate.checkHost(host, { subject: "never" })) !== undefined;
}

/** The CAs that the API server must trust. A switch does not change them, so a renewal edits the CRDs only once. */
export const bundleOf = ({ previousPem = "", authority, next }: Credentials): string =>
  previousPem + authority.certPem + (next?.certPem ?? "");

/** What to do now, or else when to ask again. `trusted` says whether the CRDs carry the whole bundle. */
export function planRenewal(
  credentials: Credentials | undefined,
  { host, lifetimeMs, now }: Needs,
  trusted: boolean,
): RenewalStep | number {
  if (!credentials) return "create";
  const { authority, serving, next } = credentials;
  const expiresAt = Math.min(expiryOf(authority), expiryOf(serving));
  if (next && expiryOf(next) > now && (now >= expiresAt || (trusted && now >= next.startsAt))) return "switch";
  if (now >= expiresAt) return "create";
  if (!covers(serving, host)) return "add-host";
  if (next && expiryOf(next) > now) return trusted ? Math.min(next.startsAt, expiresAt) : expiresAt;
  const renewAt = expiresAt - lifetimeMs / 2;
  return now >= renewAt ? "announce" : renewAt;
}

export async function renew(step: RenewalStep, before: Credentials | undefined, needs: Needs): Promise<Credentials> {
  const { host, now } = needs;
  const validity = { lifetimeSeconds: needs.lifetimeMs / 1000, now };
  const newAuthority = () => createAuthority({ commonName: `spokewise-conversion-ca@${timestamp(now)}`, ...validity });
  // Replicas share the certificate, and may be reached under different names.
  const { dnsNames = [], ipAddresses = [] } = before ? parseCertificate(before.serving.certPem) : {};
  const hosts = [...dnsNames, ...ipAddresses, ...(before && covers(before.serving, host) ? [] : [host])];
  const issue = (authority: KeyedCertificate) =>
    issueCertificate(authority, {
      commonName: "spokewise-conversion",
      dnsNames: hosts.filter((each) => !isIP(each)),
      ipAddresses: hosts.filter((each) => isIP(each)),
      usages: ["server"],
      ...validity,
    });

  if (before && step === "add-host") return { ...before, serving: await issue(before.authority) };
  if (before && step === "announce") {
    const { authority, serving } = before;
    // Half of the time that is left is for the API servers to learn of it, and half for the replicas to switch.
    const startsAt = (now + Math.min(expiryOf(serving), now + needs.lifetimeMs / 2)) / 2;
    return { authority, serving, next: { ...(await newAuthority()), startsAt } };
  }
  const announced = step === "switch" ? before?.next : undefined;
  const { certPem, keyPem } = announced ?? (await newAuthority());
  const authority = { certPem, keyPem };
  return { authority, serving: await issue(authority), previousPem: announced && before?.authority.certPem };
}

export function toSecretData({ authority, serving, next, previousPem }: Credentials): Record<string, string> {
  const files = {
    "ca.crt": authority.certPem,
    "ca.key": authority.keyPem,
    "tls.crt": serving.certPem,
    "tls.key": serving.keyPem,
    "next-ca.crt": next?.certPem,
    "next-ca.key": next?.keyPem,
    "next-ca.starts": next && new Date(next.startsAt).toISOString(),
    "previous-ca.crt": previousPem,
  };
  return Object.fromEntries(
    Object.entries(files).flatMap(([name, text]) => (text ? [[name, Buffer.from(text).toString("base64")]] : [])),
  );
}

/** Undefined if the Secret holds nothing that could be served. */
export function fromSecretData(data: Record<string, string> = {}): Credentials | undefined {
  const read = (name: string): string => Buffer.from(data[name] ?? "", "base64").toString();
  function pair(name: string): KeyedCertificate | undefined {
    const [certPem, keyPem] = [read(`${name}.crt`), read(`${name}.key`)];
    try {
      return new X509Certificate(certPem).checkPrivateKey(createPrivateKey(keyPem)) ? { certPem, keyPem } : undefined;
    } catch {
      return undefined;
    }
  }
  const [authority, serving, next] = ["ca", "tls", "next-ca"].map(pair);
  if (!authority || !serving) return undefined;
  if (!new X509Certificate(serving.certPem).verify(new X509Certificate(authority.certPem).publicKey)) return undefined;
  const startsAt = Date.parse(read("next-ca.starts")) || 0;
  return { authority, serving, next: next && { ...next, startsAt }, previousPem: read("previous-ca.crt") || undefined };
}
