import { LRUCache } from "lru-cache";
import { abortable } from "@spokewise/kube";

interface Flight<T> {
  result: Promise<T>;
  controller: AbortController;
  waiting: number;
}

/** Remembers recent results up to a total size. Callers of one key share its work, which ends when all have left. */
export class SharedResults<T extends object> {
  readonly #done: LRUCache<string, T>;
  readonly #flights = new Map<string, Flight<T>>();

  constructor(maxSize: number, sizeOf: (result: T) => number) {
    this.#done = new LRUCache({ maxSize, sizeCalculation: sizeOf });
  }

  /** A rejection is not remembered. */
  async get(key: string, work: (signal: AbortSignal) => Promise<T>, signal: AbortSignal): Promise<T> {
    signal.throwIfAborted();
    const known = this.#done.get(key);
    if (known) return known;
    const flight = this.#flights.get(key) ?? this.#start(key, work);
    flight.waiting++;
    try {
      const result = await abortable(flight.result, signal);
      this.#done.set(key, result);
      return result;
    } finally {
      if (--flight.waiting === 0) {
        this.#flights.delete(key);
        flight.controller.abort();
      }
    }
  }

  #start(key: string, work: (signal: AbortSignal) => Promise<T>): Flight<T> {
    const controller = new AbortController();
    const flight = { result: work(controller.signal), controller, waiting: 0 };
    this.#flights.set(key, flight);
    return flight;
  }
}
