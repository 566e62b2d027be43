// Public keys as OpenSSH writes them.
import { createHash, createPublicKey } from "node:crypto";
import ssh2, { type ParsedKey } from "ssh2";
import { SpokewiseError } from "@spokewise/api/public";

export interface PublicKey {
  /** The key and its comment, as one tidy line. */
  line: string;
  comment: string;
  fingerprint: string;
  parsed: ParsedKey;
}

const LINE = /^(ssh-ed25519|ssh-rsa|ecdsa-sha2-nistp(?:256|384|521))[ \t]+([A-Za-z0-9+/=]+)(?:[ \t]+(.*))?$/;
const LEAST_RSA_BITS = 2048;

/** As `ssh-keygen -l` prints it. */
export const fingerprintOf = (blob: Buffer): string =>
  `SHA256:${createHash("sha256").update(blob).digest("base64").replace(/=+$/, "")}`;

/** The key, or what is wrong with the text. That never quotes it, since it may be a private key. */
export function parsePublicKey(text: string): PublicKey | string {
  const [, type, data, comment = ""] = LINE.exec(text.trim()) ?? [];
  if (!type) {
    // Ignoring an option such as from= would grant more than its author meant to.
    return "is not an ed25519, ECDSA or RSA public key without options. Give the line of a .pub file";
  }
  const damaged = "is damaged. Copy it again from its .pub file";
  try {
    const parsed = ssh2.utils.parseKey(`${type} ${data}`);
    if (!("type" in parsed)) return damaged;
    const bits = createPublicKey(parsed.getPublicPEM()).asymmetricKeyDetails?.modulusLength ?? Infinity;
    if (bits < LEAST_RSA_BITS) return `has only ${bits} bits. Make a new key with ssh-keygen`;
    const line = `${type} ${data} ${comment}`.trim();
    return { line, comment, fingerprint: fingerprintOf(parsed.getPublicSSH()), parsed };
  } catch {
    return damaged;
  }
}

/** Each line of an authorized_keys or .pub file that is neither blank nor a remark. */
export const keyLines = (text: string): { number: number; key: PublicKey | string }[] =>
  text
    .split(/\r?\n/)
    .flatMap((line, index) => (/^\s*(#|$)/.test(line) ? [] : { number: index + 1, key: parsePublicKey(line) }));

/** The keys in a user's file, which must have at least one, and nothing else. */
export function readPublicKeys(text: string, source: string): string[] {
  const invalid = (message: string): SpokewiseError => new SpokewiseError("SSH_KEY_INVALID", message);
  if (/PRIVATE KEY|^PuTTY-User-Key-File/.test(text))
    throw invalid(`${source} is a private key, which must stay with you. Give the file that ends in .pub.`);
  const lines = keyLines(text).map(({ number, key }) => {
    if (typeof key === "string") throw invalid(`Line ${number} of ${source} ${key}.`);
    return key.line;
  });
  if (lines.length === 0) throw invalid(`${source} has no key. Give a .pub or authorized_keys file.`);
  return lines;
}
