import ipaddr from "ipaddr.js";
import { LRUCache } from "lru-cache";

/** One machine has a whole /64 of IPv6 addresses to choose from. */
export function sourceOf(address: string): string {
  if (!ipaddr.isValid(address)) return address;
  const parsed = ipaddr.process(address);
  return "parts" in parsed ? parsed.parts.slice(0, 4).join(":") : parsed.toString();
}

/** Counts each source's recent failures. A success forgives none, or a guesser could log in to a lab of their own in between. */
export class Throttle {
  readonly #failures = new LRUCache<string, number[]>({ max: 20_000 });

  constructor(private readonly limits: { failures: number; failureWindowMs: number }) {}

  fail(source: string, now: number): void {
    this.#failures.set(source, [...(this.#failures.get(source) ?? []), now].slice(-this.limits.failures));
  }

  blocks(source: string, now: number): boolean {
    const recent = this.#failures.get(source)?.filter((at) => at > now - this.limits.failureWindowMs) ?? [];
    return recent.length >= this.limits.failures;
  }
}
