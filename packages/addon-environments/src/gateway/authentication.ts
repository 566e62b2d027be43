// Judges one attempt to log in. A refusal never says whether the environment exists.
import type { AuthContext, PublicKeyAuthContext } from "ssh2";
import { fingerprintOf, type PublicKey } from "../keys.js";
import { digestOf, type Access, type Credential, type Grant } from "./access.js";
import { parseLogin, type Login } from "./login.js";

export interface Entry {
  login: Login;
  credential: Credential;
  grant: Grant;
}

function isSignedBy({ parsed }: PublicKey, { blob, signature, hashAlgo }: PublicKeyAuthContext): boolean {
  // Despite its type, `verify` returns an Error when it cannot tell.
  return (
    blob !== undefined && signature !== undefined && (parsed.verify(blob, signature, hashAlgo) as unknown) === true
  );
}

/** "sign" means that the key would do, once the client proves that it has it. */
export function judge(access: Access, attempt: AuthContext): Entry | "sign" | undefined {
  const login = parseLogin(attempt.username);
  if (!login) return undefined;
  if (attempt.method === "password") {
    // A request to change the password has an object here.
    if (typeof attempt.password !== "string") return undefined;
    const credential = { digest: digestOf(attempt.password) };
    const grant = access.grant(login.environment, credential);
    return grant && { login, credential, grant };
  }
  if (attempt.method !== "publickey") return undefined;
  const credential = { fingerprint: fingerprintOf(attempt.key.data) };
  const grant = access.grant(login.environment, credential);
  // An RSA signature without a named hash would be SHA-1.
  if (!grant?.key || (grant.key.parsed.type === "ssh-rsa" && !attempt.hashAlgo)) return undefined;
  if (!attempt.signature) return "sign";
  return isSignedBy(grant.key, attempt) ? { login, credential, grant } : undefined;
}
