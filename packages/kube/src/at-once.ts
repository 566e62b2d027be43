/** Runs `act` on each item, up to `limit` at a time. The first error is thrown once all of them have been tried. */
export async function forEachAtOnce<T>(
  items: readonly T[],
  limit: number,
  act: (item: T) => Promise<void>,
): Promise<void> {
  const [queue, errors] = [items.values(), [] as unknown[]];
  async function work(): Promise<void> {
    for (const item of queue) await act(item).catch((error: unknown) => errors.push(error));
  }
  await Promise.all(Array.from({ length: Math.min(limit, items.length) }, work));
  if (errors.length > 0) throw errors[0];
}
