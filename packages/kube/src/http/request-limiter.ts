/** Bounds the requests in flight. The bound halves when the server says it is overloaded, and creeps back as it recovers. */
export class RequestLimiter {
  #limit: number;
  #inFlight = 0;
  // A Set keeps arrival order and, unlike an array, gives up its first entry in constant time.
  readonly #waiting = new Set<() => void>();

  constructor(private readonly max: number) {
    this.#limit = max;
  }

  async run<T>(request: () => Promise<T>): Promise<T> {
    if (this.#hasRoom() && this.#waiting.size === 0) this.#inFlight++;
    else await new Promise<void>((resolve) => this.#waiting.add(resolve));
    try {
      return await request();
    } finally {
      this.#inFlight--;
      this.#admit();
    }
  }

  overloaded(): void {
    this.#limit = Math.max(1, this.#limit / 2);
  }

  answered(): void {
    this.#limit = Math.min(this.max, this.#limit + 1 / this.#limit);
  }

  #hasRoom(): boolean {
    return this.#inFlight < Math.floor(this.#limit);
  }

  #admit(): void {
    for (const start of this.#waiting) {
      if (!this.#hasRoom()) return;
      this.#waiting.delete(start);
      this.#inFlight++;
      start();
    }
  }
}
