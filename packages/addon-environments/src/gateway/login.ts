import { isDnsLabel } from "@spokewise/api/public";

/** What a login name asks for. Whether someone is an admin follows from their key, and never from the name. */
export interface Login {
  environment: string;
  node?: string;
}

/** Reads `ENVIRONMENT` or `ENVIRONMENT_NODE`. */
export function parseLogin(name: string): Login | undefined {
  const parts = name.split("_");
  const [environment = "", node] = parts;
  return parts.length <= 2 && parts.every(isDnsLabel) ? { environment, node } : undefined;
}
