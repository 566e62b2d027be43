export type ReconcileOutcome = "success" | "conflict" | "error";

/** What clients, informers and controllers report about themselves. */
export interface Metrics {
  /** `status` is 0 when no answer came. */
  request(method: string, status: number, seconds: number): void;
  reconcile(controller: string, outcome: ReconcileOutcome, seconds: number): void;
  /** From a change until all that it called for was done, with the time in the queue and in retries. */
  converged(controller: string, seconds: number): void;
  queueDepth(controller: string, depth: number): void;
  watchRestart(resource: string, cause: "expired" | "error"): void;
}

const ignore = (): void => {};

export const noMetrics: Metrics = {
  request: ignore,
  reconcile: ignore,
  converged: ignore,
  queueDepth: ignore,
  watchRestart: ignore,
};
