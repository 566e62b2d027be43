// What can change in a pod that runs. The spoke's admission may have changed anything, so the copy says what was sent.
import { specHash, type Pod } from "@spokewise/api/public";
import type { Container } from "../kinds.js";
import { WRITTEN } from "./host-names.js";
import type { Translation } from "./host-pod.js";
import { containersOf } from "./policy.js";

const SENT_IMAGES = "spokewise.io/sent-images";

const entryOf = ({ name, image }: Container): string => `${name}=${encodeURIComponent(image ?? "")}`;

/** The pod to create, with the marks by which `patchFor` tells what the tenant has changed since. */
export function stamped(pod: Translation["pod"]): Translation["pod"] {
  const { labels, annotations } = pod.metadata;
  const images = containersOf(pod.spec).map(entryOf).join(" ");
  const written = specHash({ labels, annotations, images, deadline: pod.spec.activeDeadlineSeconds });
  const marks = { [SENT_IMAGES]: images, [WRITTEN]: written };
  return { ...pod, metadata: { ...pod.metadata, annotations: { ...annotations, ...marks } } };
}

/** A strategic merge patch, or undefined if the tenant has changed nothing. */
export function patchFor(copy: Pod, wanted: Translation["pod"]): object | undefined {
  const { labels, annotations } = stamped(wanted).metadata;
  if (copy.metadata.annotations?.[WRITTEN] === annotations?.[WRITTEN]) return undefined;
  const sent = new Set(copy.metadata.annotations?.[SENT_IMAGES]?.split(" "));
  function changed(containers: Container[] = []): object[] | undefined {
    const images = containers.filter((each) => !sent.has(entryOf(each))).map(({ name, image }) => ({ name, image }));
    return images.length > 0 ? images : undefined;
  }
  const earlier = Object.keys(copy.metadata.labels ?? {}).filter((key) => key.startsWith("tenant.spokewise.io/"));
  const { containers, initContainers, activeDeadlineSeconds } = wanted.spec;
  return {
    metadata: {
      uid: copy.metadata.uid,
      labels: { ...Object.fromEntries(earlier.map((key) => [key, null])), ...labels },
      annotations,
    },
    spec: { containers: changed(containers), initContainers: changed(initContainers), activeDeadlineSeconds },
  };
}
