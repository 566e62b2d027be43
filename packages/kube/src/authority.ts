// The public way to make certificates. It loads the X.509 library only when it is used.
import type * as certificates from "./certificates.js";
import { loadCertificates } from "./load-certificates.js";

/** A self-signed certificate authority with a new key. */
export const createAuthority: typeof certificates.createAuthority = async (options) =>
  (await loadCertificates()).createAuthority(options);

/** A certificate for `keyPem`, or for a new key. It never outlives the authority. */
export const issueCertificate: typeof certificates.issueCertificate = async (authority, options) =>
  (await loadCertificates()).issueCertificate(authority, options);

/** A certificate for the subject and key of a signing request, as PEM. */
export const signCsr: typeof certificates.signCsr = async (authority, csrPem, options) =>
  (await loadCertificates()).signCsr(authority, csrPem, options);
