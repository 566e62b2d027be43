import ssh2, { type ParsedKey } from "ssh2";
import { ConfigMap, Secret, SpokewiseError } from "@spokewise/api/public";
import type { KubeClient } from "@spokewise/kube/public";
import { GATEWAY_INFO, HOST_KEY } from "../names.js";
import { isTaken } from "../taken.js";

const FIELD = "ssh-privatekey";

async function create(client: KubeClient, signal: AbortSignal): Promise<Secret> {
  // Some of the ed25519 keys that ssh2 makes are refused by its own parser.
  const stringData = { [FIELD]: ssh2.utils.generateKeyPairSync("ecdsa", { bits: 256 }).private };
  try {
    return await client.create(Secret, { metadata: HOST_KEY, type: "kubernetes.io/ssh-auth", stringData }, { signal });
  } catch (error) {
    if (!isTaken(error)) throw error;
    return client.get(Secret, HOST_KEY, { signal });
  }
}

/** The key that all replicas share. The first to start makes it, and each publishes its public half. */
export async function loadHostKey(client: KubeClient, signal: AbortSignal): Promise<ParsedKey> {
  const { data } = (await client.find(Secret, HOST_KEY, { signal })) ?? (await create(client, signal));
  const key = ssh2.utils.parseKey(Buffer.from(data?.[FIELD] ?? "", "base64"));
  if (!key || !("type" in key) || !key.isPrivateKey()) {
    const message = `"${FIELD}" in Secret "${HOST_KEY.namespace}/${HOST_KEY.name}" is not a private key without a passphrase. Correct it, or delete the Secret to get a new key.`;
    throw new SpokewiseError("HOST_KEY_INVALID", message, { terminal: true });
  }
  const hostKey = `${key.type} ${key.getPublicSSH().toString("base64")}`;
  await client.patch(ConfigMap, GATEWAY_INFO, { data: { hostKey } }, { signal });
  return key;
}
