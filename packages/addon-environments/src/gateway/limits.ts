export const LIMITS = {
  /** Without input or output. Keep-alives do not count. */
  idleMs: 20 * 60_000,
  loginMs: 60_000,
  /** In one connection. An SSH agent offers each of its keys. */
  attempts: 20,
  /** From one source within the window. After that, its passwords are not looked at and its keys must wait. */
  failures: 10,
  failureWindowMs: 60_000,
  failureDelayMs: 1000,
  /** Connections that have not logged in yet. */
  strangers: 512,
  strangersPerSource: 64,
  connections: 4096,
  /** In one connection. */
  sessions: 10,
};

export type Limits = typeof LIMITS;
