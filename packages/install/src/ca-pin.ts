// A pin is the SHA-256 hash of a CA's public key, written as kubeadm writes it.
import { createHash, X509Certificate } from "node:crypto";
import { SpokewiseError } from "@spokewise/api";

const PIN = /^sha256:[0-9a-f]{64}$/;

function certificatesOf(bundle: string): X509Certificate[] {
  const blocks = bundle.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
  try {
    if (blocks.length > 0) return blocks.map((block) => new X509Certificate(block));
  } catch {
    // OpenSSL's words would not help more than those below.
  }
  const message = "The CA is not a certificate in PEM. Check --ca-file, or copy all of --ca-data again.";
  throw new SpokewiseError("CERTIFICATE_INVALID", message);
}

function pinOf({ publicKey }: X509Certificate): string {
  const key = publicKey.export({ type: "spki", format: "der" });
  return `sha256:${createHash("sha256").update(key).digest("hex")}`;
}

/** One for each key in the bundle, which holds two while a cluster changes its CA. */
export const pinsOf = (bundle: string): string[] => [...new Set(certificatesOf(bundle).map(pinOf))];

/** The bundle's certificates alone. A file that holds a CA may hold its key too. */
export const certificatesOnly = (bundle: string): string => certificatesOf(bundle).map(String).join("");

export function readPins(texts: readonly string[]): string[] {
  const pins = texts.map((text) => text.trim().toLowerCase());
  if (pins.every((pin) => PIN.test(pin))) return pins;
  const message =
    'The CA pin is malformed: it must be "sha256:" and 64 hexadecimal digits. Copy it from the join command again.';
  throw new SpokewiseError("CA_PIN_INVALID", message);
}

/** Only the pinned certificates, since an impostor can offer the real CA with his own beside it. */
export function pinnedCertificates(bundle: string, pins: readonly string[]): string {
  const pinned = certificatesOf(bundle).filter((certificate) => pins.includes(pinOf(certificate)));
  if (pinned.length > 0) return pinned.map(String).join("");
  throw new SpokewiseError(
    "CA_PIN_MISMATCH",
    `The server's CA has the pin ${pinsOf(bundle).join(", ")}, not ${pins.join(", ")}. The token was not sent. ` +
      "Check the address and --ca-pin against the join command: if they are right, something else answers at that address.",
  );
}
