import { DEFAULT_ADDON_NAMESPACE, Namespace } from "@spokewise/api";
import { installCrds, type Runtime } from "@spokewise/kube";

/** Applies the spoke's CRDs and the agent's namespace and the default one of addons. It is safe to repeat. */
export async function installSpoke(spoke: Runtime, namespace: string, signal: AbortSignal): Promise<void> {
  const { spokeCrds } = await import("@spokewise/api/crds");
  await installCrds(spoke, spokeCrds(), signal);
  for (const name of [namespace, DEFAULT_ADDON_NAMESPACE])
    await spoke.client.apply(Namespace, { metadata: { name } }, { signal });
}
