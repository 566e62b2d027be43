// The links that agents hold to this replica.
import { EventEmitter, once } from "node:events";
import { connect, type ClientHttp2Session, type ClientHttp2Stream, type OutgoingHttpHeaders } from "node:http2";
import type { Socket } from "node:net";
import type { Runtime } from "@spokewise/kube/public";
import { drain, LINK_OPTIONS, MAX_STREAMS, sever, tend } from "../link.js";
import { ADDON_NAME } from "../names.js";
import { Refusal } from "../refusal.js";

/** An agent that is being replaced overlaps with its successor, but no cluster needs more than this. */
const LINKS_PER_CLUSTER = 4;

/**
 * The agent's HTTP/2 ends a session that has had 1,000 resets more than 33 a second, and it counts in whole seconds.
 * So a stream that was reset keeps its place for a while, and one caller's churn cannot close the others' streams.
 */
const RESETS = { costMs: 40, delayMs: 1000 };

export class Link {
  #streams = 0;
  #resetsPaidAt = 0;

  constructor(
    readonly session: ClientHttp2Session,
    readonly socket: Socket,
    private readonly clock: Runtime["clock"],
  ) {}

  open(headers: OutgoingHttpHeaders, endStream: boolean): ClientHttp2Stream {
    const resets = Math.max(0, this.#resetsPaidAt - this.clock.now()) / RESETS.costMs;
    // HTTP/2 would queue it behind watches that never end.
    if (this.#streams + resets >= MAX_STREAMS) {
      throw new Refusal(429, `The cluster's tunnel is at its limit of ${MAX_STREAMS} streams. Try again later.`);
    }
    const stream = this.session.request(headers, { endStream });
    this.#streams++;
    return stream.once("close", () => {
      this.#streams--;
      if (!stream.rstCode && !stream.aborted) return;
      this.#resetsPaidAt = Math.max(this.#resetsPaidAt, this.clock.now() + RESETS.delayMs) + RESETS.costMs;
    });
  }
}

export class Links {
  readonly #links = new Map<string, Link[]>();
  readonly #arrivals = new EventEmitter().setMaxListeners(0);

  constructor(
    private readonly runtime: Pick<Runtime, "logger" | "clock">,
    private readonly timing: { pingMs: number; patienceMs: number },
  ) {}

  /** Takes over an agent's connection. It lasts no longer than the certificate that it was made with. */
  add(cluster: string, socket: Socket, expiresAt = Infinity): void {
    const { logger, clock } = this.runtime;
    const peer = { cluster, address: socket.remoteAddress };
    const session = connect("http://agent", { ...LINK_OPTIONS, createConnection: () => socket });
    const link = new Link(session, socket, clock);
    let err: Error | undefined;
    tend(session, socket, this.timing.pingMs);
    const expire = (): void => sever(session, socket, new Error("the agent's certificate has expired"));
    const cancelExpiry = clock.after(expiresAt - clock.now(), expire);
    session.on("error", (error: Error) => (err = error));
    socket.once("close", () => {
      cancelExpiry();
      const others = this.#of(cluster).filter((each) => each !== link);
      if (others.length > 0) this.#links.set(cluster, others);
      else this.#links.delete(cluster);
      logger.info({ ...peer, reason: err?.message }, "agent disconnected");
    });

    const links = [...this.#of(cluster), link];
    this.#links.set(cluster, links);
    for (const old of links.slice(0, -LINKS_PER_CLUSTER)) sever(old.session, old.socket, new Error("it was replaced"));
    logger.info(peer, "agent connected");
    this.#arrivals.emit(`link ${cluster}`);
  }

  /** The cluster's newest link. It waits a little for one, so that callers ride out a reconnect. */
  async to(cluster: string): Promise<Link> {
    const newest = (): Link | undefined =>
      this.#of(cluster).findLast(({ session }) => !session.closed && !session.destroyed);
    if (!newest()) {
      const signal = AbortSignal.timeout(this.timing.patienceMs);
      await once(this.#arrivals, `link ${cluster}`, { signal }).catch(() => {});
    }
    const link = newest();
    if (link) return link;
    const remedy = `Look at the addon "${ADDON_NAME}" on that cluster, and at its agent's log.`;
    throw new Refusal(503, `The tunnel's agent on cluster "${cluster}" is not connected. ${remedy}`);
  }

  /** Ends the cluster's links at once, and every stream in them. */
  sever(cluster: string, reason: Error): void {
    for (const { session, socket } of this.#of(cluster)) sever(session, socket, reason);
  }

  async drain(): Promise<void> {
    await Promise.all([...this.#links.values()].flat().map(({ session, socket }) => drain(session, socket)));
  }

  #of(cluster: string): Link[] {
    return this.#links.get(cluster) ?? [];
  }
}
