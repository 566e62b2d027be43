import { Subject, type Observable } from "rxjs";
import type { Clock } from "@spokewise/kube";

/** Most clusters answer within this long, and then one write reports the lot. */
const LEAST_MS = 1000;
export const LONGEST_HOLD_MS = 120_000;
const LULL_MS = 250;

/** Statuses that are about to change again. They wait for that, and in a rush also until the works have gone out. */
export class Backlog {
  readonly #heldSince = new Map<string, number>();
  readonly #due = new Set<string>();
  readonly #released = new Subject<string>();
  #cancel?: () => void;
  /** Each key whose wait is over. */
  readonly due$: Observable<string> = this.#released.asObservable();

  constructor(
    private readonly clock: Clock,
    private readonly lastDeliveryAt: () => number,
  ) {}

  /** Says whether the key's status can wait. If so, `due$` gives the key when it no longer can. */
  holds(key: string): boolean {
    if (this.#due.has(key)) return false;
    if (!this.#heldSince.has(key)) this.#heldSince.set(key, this.clock.now());
    this.#cancel ??= this.clock.after(LULL_MS, () => this.#review());
    return true;
  }

  forget(key: string): void {
    this.#heldSince.delete(key);
    this.#due.delete(key);
  }

  stop(): void {
    this.#cancel?.();
    this.#heldSince.clear();
  }

  #review(): void {
    const now = this.clock.now();
    const holdMs = now - this.lastDeliveryAt() < LULL_MS ? LONGEST_HOLD_MS : LEAST_MS;
    for (const [key, since] of this.#heldSince) {
      if (now - since < holdMs) break;
      this.#heldSince.delete(key);
      this.#due.add(key);
      this.#released.next(key);
    }
    this.#cancel = this.#heldSince.size > 0 ? this.clock.after(LULL_MS, () => this.#review()) : undefined;
  }
}
