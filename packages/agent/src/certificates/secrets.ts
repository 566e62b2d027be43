import { Secret, type ObjectRef } from "@spokewise/api";
import type { KubeClient } from "@spokewise/kube";
import type { CertificateOrder } from "./order.js";

const recode = (data: Record<string, string>, from: BufferEncoding, to: BufferEncoding): Record<string, string> =>
  Object.fromEntries(Object.entries(data).map(([key, value]) => [key, Buffer.from(value, from).toString(to)]));

export const secretText = (secret: Secret | undefined): Record<string, string> =>
  recode(secret?.data ?? {}, "base64", "utf8");

/** Where a key waits for its certificate. It is apart, because a pod starts as soon as the Secret it mounts exists. */
export const pendingSecretOf = ({ secret }: Pick<CertificateOrder, "secret">): Required<ObjectRef> => ({
  namespace: secret.namespace,
  name: `${secret.name}-pending`,
});

export async function writeSecret(
  client: KubeClient,
  metadata: Secret["metadata"],
  text: Record<string, string>,
  signal: AbortSignal,
): Promise<void> {
  await client.apply(Secret, { metadata, data: recode(text, "utf8", "base64") }, { force: true, signal });
}
