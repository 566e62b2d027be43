import { isRecord, SpokewiseError, timestamp } from "@spokewise/api";

export const BOOTSTRAP_TOKEN = /^[a-z0-9]{6}\.[a-z0-9]{16}$/;
const JWT = /^[\w-]+\.([\w-]+)\.[\w-]+$/;

export const NEW_TOKEN = "Run `spokewise token` on the hub for a new join command.";

function claimsOf(token: string): Record<string, unknown> | undefined {
  try {
    const claims: unknown = JSON.parse(Buffer.from(JWT.exec(token)?.[1] ?? "", "base64url").toString());
    return isRecord(claims) ? claims : undefined;
  } catch {
    return undefined;
  }
}

/** A service account's token or a Kubernetes bootstrap token, without the space around it. Errors never quote it. */
export function readJoinToken(text: string, now: number): string {
  const token = text.trim();
  if (BOOTSTRAP_TOKEN.test(token)) return token;
  const claims = claimsOf(token);
  if (!claims) {
    const message = `The token is malformed: it is neither a service account's token (three parts between dots) nor a bootstrap token. Copy all of it, as one line. ${NEW_TOKEN}`;
    throw new SpokewiseError("TOKEN_INVALID", message);
  }
  if (typeof claims.exp === "number" && claims.exp * 1000 <= now) {
    throw new SpokewiseError(
      "TOKEN_EXPIRED",
      `The token expired at ${timestamp(Math.max(claims.exp, 0) * 1000)}. ${NEW_TOKEN}`,
    );
  }
  return token;
}
