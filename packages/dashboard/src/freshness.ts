import { BehaviorSubject, type Observable } from "rxjs";
import type { FleetModel } from "@spokewise/fleet";
import { pause } from "@spokewise/kube";

const CHECK_MS = 3000;
const ANSWER_MS = 5000;

/** Knows whether the model still follows the hub. A frozen hub breaks no watch for minutes, so it is also pinged. */
export class Freshness {
  readonly #staleSince = new BehaviorSubject<string | undefined>(undefined);
  /** Emits after every check: undefined while the data is current, else the last time that it was. */
  readonly staleSince$: Observable<string | undefined> = this.#staleSince.asObservable();

  constructor(private readonly model: FleetModel) {}

  get staleSince(): string | undefined {
    return this.#staleSince.value;
  }

  async run(signal: AbortSignal): Promise<void> {
    const { client, clock } = this.model.runtime;
    let currentAt = clock.now();
    for (;;) {
      await pause(clock, CHECK_MS, signal);
      if (signal.aborted) return this.#staleSince.complete();
      const ping = client.request({ method: "GET", path: "/version", timeoutMs: ANSWER_MS, urgent: true, signal });
      const current = await ping.then(
        () => this.model.current,
        () => false,
      );
      if (current) currentAt = clock.now();
      this.#staleSince.next(current ? undefined : new Date(currentAt).toISOString());
    }
  }
}
