import { CustomResourceDefinition, describe, SpokewiseError, type KubeObject } from "@spokewise/api";
import type { InformerContext } from "./cache/informer.js";
import { isConflict } from "./http/api-error.js";
import { waitForObject } from "./wait.js";

const MANAGED_BY = "app.kubernetes.io/managed-by";

const isEstablished = (crd: CustomResourceDefinition | undefined): boolean =>
  crd?.status?.conditions?.some(({ type, status }) => type === "Established" && status === "True") ?? false;

/** A conversion webhook keeps its own address, CA and versions in a CRD, and an install must not undo them. */
function keepingConversion(crd: CustomResourceDefinition, live?: CustomResourceDefinition): CustomResourceDefinition {
  if (!live?.spec.conversion?.webhook) return crd;
  const { conversion, versions } = live.spec;
  const converted = versions.filter(({ name }) => !crd.spec.versions.some((version) => version.name === name));
  return {
    ...crd,
    metadata: { ...crd.metadata, resourceVersion: live.metadata.resourceVersion },
    spec: { ...crd.spec, conversion, versions: [...crd.spec.versions, ...converted] },
  };
}

async function applyCrd(
  { client }: InformerContext,
  crd: CustomResourceDefinition,
  exists: boolean,
  signal?: AbortSignal,
): Promise<CustomResourceDefinition> {
  for (let attempt = 1; ; attempt++) {
    const live = exists ? await client.find(CustomResourceDefinition, crd.metadata, { signal }) : undefined;
    try {
      return await client.apply(CustomResourceDefinition, keepingConversion(crd, live), { force: true, signal });
    } catch (error) {
      if (!isConflict(error) || attempt === 5) throw error;
    }
  }
}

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
        const exists = existing.some(({ metadata }) => metadata.name === crd.metadata.name);
        if (isEstablished(await applyCrd(context, crd, exists, signal))) return;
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
