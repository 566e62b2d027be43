import { Subject, takeUntil } from "rxjs";
import type { Kind, Manifest } from "@spokewise/api";
import {
  backoffMs,
  collectionPath,
  needsRelist,
  pause,
  selectionHeaders,
  statusOf,
  type Runtime,
  type WatchEvent,
} from "@spokewise/kube";

export interface StreamListener {
  changed(event: WatchEvent<Manifest>): void;
  /** Changes may have been missed, so nothing that was known can be trusted. */
  interrupted(): void;
}

const RETRY = { firstMs: 200, maxMs: 10_000 };
const HEALTHY_MS = 1000;
/** Forbidden, no longer served, or without the watch verb. */
const UNWATCHABLE = [403, 404, 405];

/** The changes to one resource from now on. Unlike an informer it lists nothing and keeps nothing. */
export class ObjectStream {
  /** Once this resolves, every later change is reported, or else an interruption. */
  readonly opened: Promise<void>;
  /** These kinds are bulky and change seldom, and other people's Secrets should stay on the server. */
  readonly metadataOnly: boolean;
  readonly #closed = new AbortController();
  readonly #closed$ = new Subject<void>();
  #resourceVersion = "";

  constructor(
    private readonly runtime: Runtime,
    readonly kind: Kind,
    readonly namespace: string | undefined,
    private readonly listener: StreamListener,
  ) {
    this.metadataOnly = kind.group === "" && ["Secret", "ConfigMap"].includes(kind.kind);
    // After a failure here, the loop tries again and reports an interruption.
    this.opened = this.#findPresent().catch(() => {});
    void this.opened.then(() => this.#run());
  }

  close(): void {
    this.#closed.abort();
    this.#closed$.next();
  }

  async #run(): Promise<void> {
    const { client, clock, logger, metrics } = this.runtime;
    const { signal } = this.#closed;
    for (let failures = 0; !signal.aborted;) {
      const started = clock.now();
      try {
        if (!this.#resourceVersion) {
          await this.#findPresent();
          this.listener.interrupted();
        }
        if (!signal.aborted) await this.#watch();
      } catch (err) {
        if (signal.aborted) return;
        const [expired, status = 0] = [needsRelist(err), statusOf(err)];
        metrics.watchRestart(this.kind.plural, expired ? "expired" : "error");
        logger[failures === 1 ? "warn" : "debug"]({ err, resource: this.kind.plural }, "watch interrupted; retrying");
        if (expired) this.#resourceVersion = "";
        if (status === 404) client.discovery.forget(this.kind.apiVersion);
        // What cannot be watched is read again after each attempt.
        if (UNWATCHABLE.includes(status)) this.listener.interrupted();
      }
      failures = clock.now() - started >= HEALTHY_MS ? 0 : failures + 1;
      if (failures > 0) await pause(clock, backoffMs(RETRY, failures), signal);
    }
  }

  async #findPresent(): Promise<void> {
    const { metadata } = await this.runtime.client.request<{ metadata: { resourceVersion?: string } }>({
      method: "GET",
      path: collectionPath(this.kind, this.namespace),
      query: { limit: 1 },
      headers: selectionHeaders({ metadataOnly: true }, true),
      signal: this.#closed.signal,
    });
    this.#resourceVersion = metadata.resourceVersion ?? "";
  }

  #watch(): Promise<void> {
    const { kind, namespace, metadataOnly } = this;
    const timeoutSeconds = this.runtime.client.nextWatchSeconds();
    return this.runtime.client
      .watch(kind, { namespace, metadataOnly, resourceVersion: this.#resourceVersion, timeoutSeconds })
      .pipe(takeUntil(this.#closed$))
      .forEach((event) => {
        this.#resourceVersion = event.object.metadata.resourceVersion ?? "";
        if (event.type !== "BOOKMARK") this.listener.changed(event);
      });
  }
}
