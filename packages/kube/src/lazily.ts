const loaders: (() => Promise<unknown>)[] = [];

/** Defers a costly `import()` until it is needed, and does it once. */
export function lazily<T>(load: () => Promise<T>): () => Promise<T> {
  let loading: Promise<T> | undefined;
  const loader = (): Promise<T> => (loading ??= load());
  loaders.push(loader);
  return loader;
}

/** For use under jest, which refuses an `import()` as soon as one of several concurrent tests has ended. */
export const loadDeferred = (): Promise<unknown> => Promise.all(loaders.map((load) => load()));
