import { backoffMs, pause, statusOf, type InformerContext } from "@spokewise/kube";

const RETRY = { firstMs: 100, maxMs: 10_000 };

/** Repeats a request to the hub while it is forbidden, as all are between approval and acceptance. */
export async function untilPermitted(
  { clock, logger }: InformerContext,
  request: () => Promise<unknown>,
  signal: AbortSignal,
): Promise<void> {
  for (let refusals = 1; ; refusals++) {
    try {
      await request();
      return;
    } catch (err) {
      if (statusOf(err) !== 403) throw err;
      if (refusals === 1) logger.info({ err }, "waiting for the hub to accept this cluster");
    }
    await pause(clock, backoffMs(RETRY, refusals), signal);
    signal.throwIfAborted();
  }
}
