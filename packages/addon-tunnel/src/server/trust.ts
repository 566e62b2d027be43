import { X509Certificate } from "node:crypto";

/** OpenSSL's note after a certificate that says "trust this for client authentication", in DER. */
const TRUSTED_FOR_CLIENTS = Buffer.from("300c300a06082b06010505070302", "hex");

/**
 * The `ca` of a TLS server that trusts what Kubernetes would: each CA of the bundle, whether or not it is a root.
 * A server ignores `allowPartialTrustChain`. The list may be empty, but not missing, or Node would trust every public CA.
 */
export function clientAuthorities(bundle = ""): string[] {
  const certificates = bundle.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
  return certificates.map((pem) => {
    const body = Buffer.concat([new X509Certificate(pem).raw, TRUSTED_FOR_CLIENTS]).toString("base64");
    return `-----BEGIN TRUSTED CERTIFICATE-----\n${body.replace(/.{1,64}/g, "$&\n")}-----END TRUSTED CERTIFICATE-----\n`;
  });
}
