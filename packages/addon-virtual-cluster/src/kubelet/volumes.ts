import { ConfigMap, Pod, Secret } from "@spokewise/api/public";
import { keysOf } from "@spokewise/kube/public";
import { Claim } from "../kinds.js";
import { keyOf } from "../names.js";
import { NODE_NAME } from "./config.js";
import type { KubeletContext } from "./context.js";
import { translatePod, type Translation } from "./host-pod.js";
import { mirror, type Mirror } from "./mirror.js";
import { claimRefusal } from "./policy.js";

export type VolumeMirrors = Record<"configMaps" | "secrets" | "claims", Mirror>;

/** Any other type could make the spoke act, as by filling in a token of its own. */
const KEPT_TYPES = ["kubernetes.io/dockerconfigjson", "kubernetes.io/dockercfg"];

/** A ConfigMap or a Secret is on the spoke only while a pod names it. A claim is there for as long as it exists. */
export function volumeMirrors(context: KubeletContext): VolumeMirrors {
  const { tenant, config } = context;
  const pods = tenant.informers.of(Pod);
  const translations = new WeakMap<Pod, Translation>();

  function usage(kind: "configMaps" | "secrets") {
    function keysIn(pod: Pod): string[] {
      if (pod.spec?.nodeName !== NODE_NAME) return [];
      if (!translations.has(pod)) translations.set(pod, translatePod(pod, config));
      return [...(translations.get(pod)?.[kind] ?? [])];
    }
    const users = pods.index(kind, keysIn);
    return { keys$: keysOf(pods, keysIn), has: ({ metadata }: Secret | ConfigMap) => users.count(keyOf(metadata)) > 0 };
  }

  const [configMaps, secrets] = [usage("configMaps"), usage("secrets")];
  return {
    configMaps: mirror(context, {
      kind: ConfigMap,
      keys$: configMaps.keys$,
      content: (source) => (configMaps.has(source) ? { data: source.data, binaryData: source.binaryData } : undefined),
    }),
    secrets: mirror(context, {
      kind: Secret,
      keys$: secrets.keys$,
      content: (source) =>
        secrets.has(source)
          ? { type: KEPT_TYPES.find((type) => type === source.type) ?? "Opaque", data: source.data }
          : undefined,
    }),
    claims: mirror(context, {
      kind: Claim,
      holdsData: true,
      content(source) {
        const { accessModes, resources, volumeMode } = source.spec;
        return { spec: { accessModes, resources, volumeMode, storageClassName: config.storageClassName } };
      },
      refusal: claimRefusal,
      report(source, { status: { phase, accessModes, capacity } = {} }) {
        return tenant.client.updateStatus(Claim, source, { ...source.status, phase, accessModes, capacity });
      },
    }),
  };
}
