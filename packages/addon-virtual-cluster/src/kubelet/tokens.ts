// A pod's service account tokens come from the tenant's API server, and reach the pod in a Secret on the spoke.
import { Secret, type Pod } from "@spokewise/api/public";
import { encodeData } from "../kinds.js";
import { keyOf } from "../names.js";
import type { Copies, KubeletContext } from "./context.js";
import { FIELD_MANAGER, hostMetadata, isMadeFor, tokensKey } from "./host-names.js";
import type { TokenSource } from "./host-pod.js";

export const RENEW_AT = "spokewise.io/renew-at";

async function requestToken({ tenant }: KubeletContext, pod: Pod, { audience, expirationSeconds }: TokenSource) {
  const { namespace, name, uid } = pod.metadata;
  const account = pod.spec?.serviceAccountName ?? "default";
  const boundObjectRef = { apiVersion: pod.apiVersion, kind: pod.kind, name, uid };
  const { status } = await tenant.client.request<{ status: { token: string; expirationTimestamp: string } }>({
    method: "POST",
    path: `/api/v1/namespaces/${namespace}/serviceaccounts/${account}/token`,
    body: { spec: { audiences: audience ? [audience] : undefined, expirationSeconds, boundObjectRef } },
  });
  return status;
}

/** Renews at half of their life, since the node takes a while to pass a Secret on. Returns the time until then, in ms. */
export async function ensureTokens(
  context: KubeletContext,
  secrets: Copies<Secret>,
  pod: Pod,
  sources: ReadonlyMap<string, TokenSource>,
): Promise<number | undefined> {
  if (sources.size === 0) return undefined;
  const { host, tenant, config } = context;
  const [key, now] = [tokensKey(keyOf(pod.metadata)), tenant.clock.now()];
  const held = secrets.at(key);
  const dueMs = held && isMadeFor(held, pod) ? Date.parse(held.metadata.annotations?.[RENEW_AT] ?? "") - now : 0;
  if (dueMs > 0) return dueMs;

  const issued = await Promise.all(
    [...sources].map(async ([name, source]) => ({ name, ...(await requestToken(context, pod, source)) })),
  );
  const lifeMs = Math.min(...issued.map(({ expirationTimestamp }) => Date.parse(expirationTimestamp) - now));
  // Bounded, since clocks can differ and timers cannot run for months.
  const waitMs = Math.min(Math.max(lifeMs / 2, 60_000), 43_200_000);
  const metadata = hostMetadata(config.clusterNamespace, pod, key);
  metadata.annotations[RENEW_AT] = new Date(now + waitMs).toISOString();
  const data = encodeData(Object.fromEntries(issued.map(({ name, token }) => [name, token])));
  await host.client.apply(Secret, { metadata, data }, { fieldManager: FIELD_MANAGER, force: true });
  return waitMs;
}
