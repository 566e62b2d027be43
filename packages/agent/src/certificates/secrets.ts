import { codeOf, Secret, type ObjectRef } from "@spokewise/api";
import { waitForObject, type InformerContext, type KubeClient } from "@spokewise/kube";
import type { CertificateOrder } from "./order.js";

const recode = (data: Record<string, string>, from: BufferEncoding, to: BufferEncoding): Record<string, string> =>
  Object.fromEntries(Object.entries(data).map(([key, value]) => [key, Buffer.from(value, from).toString(to)]));

export const secretText = (secret: Secret | undefined): Record<string, string> =>
  recode(secret?.data ?? {}, "base64", "utf8");

export const secretData = (text: Record<string, string>): Record<string, string> => recode(text, "utf8", "base64");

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
  await client.apply(Secret, { metadata, data: secretData(text) }, { force: true, signal });
}

export const isTimeout = (error: unknown): boolean => codeOf(error) === "WAIT_TIMEOUT";

/** Resolves at `time`, or as soon as the Secret is no longer as it was read. */
export async function restUntil(
  spoke: InformerContext,
  { ref, secret }: { ref: ObjectRef; secret: Secret | undefined },
  time: number,
  signal: AbortSignal,
): Promise<void> {
  const changed = (now: Secret | undefined): boolean =>
    now?.metadata.resourceVersion !== secret?.metadata.resourceVersion;
  try {
    await waitForObject(spoke, Secret, ref, changed, { signal, timeoutMs: time - spoke.clock.now() });
  } catch (error) {
    if (!isTimeout(error)) throw error;
  }
}
