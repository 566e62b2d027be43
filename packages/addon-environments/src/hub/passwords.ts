import { randomBytes } from "node:crypto";
import { Secret } from "@spokewise/api/public";
import type { KubeClient } from "@spokewise/kube/public";
import type { Environment } from "../kinds.js";
import { NAME_LABEL, passwordRef, UID_LABEL } from "../names.js";
import type { Caches } from "./caches.js";

/** Gives `owner` a password, and removes any other of that name. Deleting the Secret so makes a new password. */
export async function keepPassword(
  client: KubeClient,
  { passwords }: Caches,
  name: string,
  owner?: Environment,
): Promise<void> {
  const ref = passwordRef(name);
  const uid = owner?.spec.password ? owner.metadata.uid : undefined;
  const stored = passwords.get(ref)?.metadata;
  if (stored?.labels?.[UID_LABEL] === uid) return;
  if (stored) await client.delete(Secret, ref, { preconditions: { uid: stored.uid } });
  if (!uid) return;
  await client.create(Secret, {
    metadata: { ...ref, labels: { [NAME_LABEL]: name, [UID_LABEL]: uid } },
    type: "kubernetes.io/basic-auth",
    stringData: { username: name, password: randomBytes(18).toString("base64url") },
  });
}
