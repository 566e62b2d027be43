import {
  IMAGE_REGISTRIES_ANNOTATION,
  isRecord,
  SpokewiseError,
  type ImageMirror,
  type ManagedCluster,
} from "@spokewise/api";

const trimmed = (prefix = ""): string => prefix.replace(/\/$/, "");

/** The length of the longest mirror that already serves the image, or 0. */
function mirroredLength(image: string, rules: readonly ImageMirror[]): number {
  const serves = (mirror: string): boolean => image.startsWith(mirror) && /^($|[/:@])/.test(image.slice(mirror.length));
  const mirrors = rules.map(({ mirror }) => trimmed(mirror)).filter(serves);
  return Math.max(0, ...mirrors.map(({ length }) => length));
}

/** Each rule sees the original image, and the last that changes it wins. `mirrored` is its `mirroredLength`. */
function mirror(image: string, rules: readonly ImageMirror[], mirrored: number): string {
  const candidates = rules.map((rule) => {
    const [source, target] = [trimmed(rule.source), trimmed(rule.mirror)];
    // A broad rule would otherwise take what a mirror serves and mirror it again.
    if (source.length < mirrored || !image.startsWith(source)) return image;
    return source ? target + image.slice(source.length) : [target, image.split("/").at(-1)].filter(Boolean).join("/");
  });
  return candidates.findLast((candidate) => candidate !== image) ?? image;
}

const isRule = (rule: unknown): rule is ImageMirror =>
  isRecord(rule) && [rule.source ?? "", rule.mirror ?? ""].every((part) => typeof part === "string");

/** Undefined if the annotation is malformed. */
function annotatedRules(cluster: ManagedCluster | undefined): ImageMirror[] | undefined {
  try {
    const text = cluster?.metadata.annotations?.[IMAGE_REGISTRIES_ANNOTATION] || "{}";
    const rules = (JSON.parse(text) as { registries?: unknown }).registries ?? [];
    return Array.isArray(rules) && rules.every(isRule) ? rules : undefined;
  } catch {
    return undefined;
  }
}

function refuseAnnotation(cluster: ManagedCluster | undefined): never {
  const message =
    `The annotation ${IMAGE_REGISTRIES_ANNOTATION} of cluster "${cluster?.metadata.name}" is not valid. ` +
    'Write it as {"registries": [{"source": "...", "mirror": "..."}]}.';
  throw new SpokewiseError("REGISTRIES_INVALID", message, { terminal: true });
}

/** Rewrites images by an AddOnDeploymentConfig's rules, and those that they leave alone by the cluster's annotation. */
export function imageMirrorFor(
  rules: readonly ImageMirror[] = [],
  cluster?: ManagedCluster,
): (image: string) => string {
  const fallback = annotatedRules(cluster);
  return (image) => {
    const mirrored = mirroredLength(image, [...rules, ...(fallback ?? [])]);
    const configured = mirror(image, rules, mirrored);
    if (configured !== image || mirroredLength(image, rules) > 0) return configured;
    return mirror(image, fallback ?? refuseAnnotation(cluster), mirrored);
  };
}
