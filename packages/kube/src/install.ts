import { CustomResourceDefinition, describe, SpokewiseError, type KubeObject } from "@spokewise/api";
import type { InformerContext } from "./cache/informer.js";
import { waitForObject } from "./wait.js";

const MANAGED_BY = "app.kubernetes.io/managed-by";

const isEstablished = (crd: CustomResourceDefinition | undefined): boolean =>
  crd?.status?.conditions?.some(({ type, status }) => type === "Established" && status === "True") ?? false;

/**
 * Applies CRDs and waits until they are served. One that another installer made, such as a stock OCM hub's, is left
 * as it is: ours would change its storage version and drop its webhook. Returns the names of those left alone.
 */
export async function installCrds(
  context: InformerContext,
  crds: readonly CustomResourceDefinition[],
  signal?: AbortSignal,
): Promise<string[]> {
  const { client } = context;
  const existing = await client.list(CustomResourceDefinition, { metadataOnly: true, signal });
  const isForeign = ({ metadata }: KubeObject): boolean =>
    existing.some(
      (live) =>
        live.metadata.name === metadata.name && live.metadata.labels?.[MANAGED_BY] !== metadata.labels?.[MANAGED_BY],
    );

  await Promise.all(
    crds
      .filter((crd) => !isForeign(crd))
      .map(async (crd) => {
        if (isEstablished(await client.apply(CustomResourceDefinition, crd, { force: true, signal }))) return;
        await waitForObject(context, CustomResourceDefinition, crd.metadata, isEstablished, {
          signal,
          timeoutMs: 60_000,
          goal: "be established",
        });
      }),
  );
  return crds.filter(isForeign).map(({ metadata }) => metadata.name);
}

/** Applies objects of any kinds, in order. It is safe to repeat. */
export async function installObjects(
  { client }: Pick<InformerContext, "client">,
  objects: readonly KubeObject[],
  signal?: AbortSignal,
): Promise<void> {
  for (const object of objects) {
    const kind = await client.discovery.findKind(object.apiVersion, object.kind);
    if (!kind) {
      const message = `Cannot install ${describe(object)}: ${client.config.server} does not serve ${object.apiVersion}. Spokewise needs Kubernetes 1.30 or later.`;
      throw new SpokewiseError("KIND_NOT_SERVED", message);
    }
    await client.apply(kind, { ...object }, { force: true, signal });
  }
}
