// Holds one link to each replica of the server, for as long as the agent runs.
import { performServerHandshake, type ServerHttp2Session } from "node:http2";
import type { Socket } from "node:net";
import { ConfigMap } from "@spokewise/api/public";
import { backoffMs, isConflict, KubeClient, type Runtime } from "@spokewise/kube/public";
import { infoOf, serverConnection } from "../info.js";
import { drain, LINK_OPTIONS, PING_MS, tend } from "../link.js";
import { INFO } from "../names.js";
import { LINK_PROTOCOL, linkPath, REPLICA_HEADER } from "../protocol.js";
import { upgrade } from "../upgrade.js";
import { serveStream, type Allowlist } from "./streams.js";

export interface DialerOptions extends Allowlist {
  /** With the credentials that the hub issued to the addon. */
  hub: Runtime;
  clusterName: string;
  pingMs?: number;
}

const RETRY = { firstMs: 200, maxMs: 15_000 };
/** Finding each replica behind a load balancer takes several tries, even when all is well. */
const TRIES_PER_STEP = 3;
/** A link that lasted this long was a working one. */
const STABLE_MS = 10_000;

export class Dialer {
  /** By the replica's ID, those that take new streams. */
  readonly #current = new Set<string>();
  readonly #open = new Map<ServerHttp2Session, Socket>();
  #failures = 0;
  #wake = (): void => {};

  constructor(private readonly options: DialerOptions) {}

  get connected(): boolean {
    return this.#current.size > 0;
  }

  /** Resolves after `signal` has aborted and every link is closed. */
  async run(signal: AbortSignal): Promise<void> {
    const { informers, logger } = this.options.hub;
    const infos = informers.of(ConfigMap, INFO);
    await informers.start(signal);
    const wake = (): void => this.#wake();
    const watching = infos.changes$.subscribe(wake);
    signal.addEventListener("abort", wake, { once: true });

    while (!signal.aborted) {
      try {
        const info = infoOf(infos.get(INFO));
        if (this.#current.size >= info.replicas) {
          await this.#sleep(Infinity, signal);
          // A replica that stops is left by the whole fleet at once.
          await this.#sleep(Math.random() * backoffMs(RETRY, this.#failures + 2), signal);
        } else {
          await this.#dial(new KubeClient(serverConnection(this.options.hub.client.config, info)), signal);
        }
      } catch (err) {
        if (signal.aborted) break;
        this.#failures += isConflict(err) ? 1 / TRIES_PER_STEP : 1;
        if (!isConflict(err)) logger.warn({ err }, "cannot link to the hub; retrying");
        await this.#sleep(backoffMs(RETRY, this.#failures), signal);
      }
    }
    watching.unsubscribe();
    await Promise.all([...this.#open].map(([session, socket]) => drain(session, socket)));
  }

  /** Ends early when a link is lost, or the server's address or CA changes. */
  async #sleep(ms: number, signal: AbortSignal): Promise<void> {
    if (signal.aborted) return;
    let cancel = (): void => {};
    await new Promise<void>((resolve) => {
      this.#wake = resolve;
      cancel = this.options.hub.clock.after(ms, resolve);
    });
    cancel();
  }

  async #dial(server: KubeClient, signal: AbortSignal): Promise<void> {
    const { hub, clusterName, pingMs = PING_MS } = this.options;
    const { socket, headers } = await upgrade(server, {
      path: linkPath(clusterName),
      protocol: LINK_PROTOCOL,
      headers: { [REPLICA_HEADER]: [...this.#current].join() },
      signal,
    }).finally(() => server.close());
    if (socket.destroyed) throw new Error("the server closed the link at once");

    const [replica, linkedAt] = [String(headers[REPLICA_HEADER]), hub.clock.now()];
    const session = performServerHandshake(socket, LINK_OPTIONS);
    tend(session, socket, pingMs);
    session.on("stream", (stream, asked) => void serveStream(stream, asked, this.options, hub.logger));
    let lost = false;
    const lose = (reason: string): void => {
      if (lost) return;
      lost = true;
      this.#current.delete(replica);
      // Links that keep breaking are no reason to dial without a pause.
      this.#failures = hub.clock.now() - linkedAt >= STABLE_MS ? 0 : Math.min(this.#failures + 1, 3);
      hub.logger.info({ replica, reason }, "link lost");
      this.#wake();
    };
    session.once("goaway", () => lose("the server closed it")).once("error", ({ message }: Error) => lose(message));
    socket.once("close", () => {
      this.#open.delete(session);
      lose("the connection closed");
    });
    this.#open.set(session, socket);
    this.#current.add(replica);
    hub.logger.info({ replica, server: server.config.server }, "linked to the hub");
  }
}
