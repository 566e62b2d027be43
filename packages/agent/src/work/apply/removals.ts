// Under Update, a label or annotation written `key-` takes `key` off the object, whoever put it there.
import type { Manifest } from "@spokewise/api";

const FIELDS = ["labels", "annotations"] as const;

/** The labels and annotations of `object` that `manifest` asks to have removed, and the requests themselves. */
export function unwantedKeys(manifest: Manifest, object: Manifest): [(typeof FIELDS)[number], string][] {
  return FIELDS.flatMap((field) =>
    Object.keys(manifest.metadata[field] ?? {})
      .filter((key) => key.endsWith("-"))
      .flatMap((key) => [key, key.slice(0, -1)])
      .filter((key) => Object.hasOwn(object.metadata[field] ?? {}, key))
      .map((key): [typeof field, string] => [field, key]),
  );
}

export function withoutUnwanted(manifest: Manifest, object: Manifest): Manifest {
  const metadata = { ...object.metadata };
  for (const [field, unwanted] of unwantedKeys(manifest, object)) {
    const kept = Object.entries(metadata[field] ?? {}).filter(([key]) => key !== unwanted);
    metadata[field] = kept.length > 0 ? Object.fromEntries(kept) : undefined;
  }
  return { ...object, metadata };
}
