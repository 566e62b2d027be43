const loaders: (() => Promise<unknown>)[] = [];

/** Defers a costly `import()` until it is needed, and does it once. */
export function lazily<T>(load: () => Promise<T>): () => Promise<T> {
  let loading: Promise<T> | undefined;
  const loader = (): Promise<T> => (loading ??= load());
  loaders.push(loader);
  return loader;
}

/** For use under jest, which refuses an `import()` as soon as one of several concurrent tests has ended. */
export async function loadDeferred(): Promise<void> {
  // One at a time: jest fails to link a module that two imports ask for at once.
  for (const load of loaders) await load();
}
