import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { createServer, type Server } from "node:https";
import type { AddressInfo, Socket } from "node:net";
import { messageOf, SpokewiseError } from "@spokewise/api/public";
import { runControllers, type Runtime } from "@spokewise/kube/public";
import { fetchInfo } from "../info.js";
import { PING_MS } from "../link.js";
import { Access } from "./access.js";
import { certificateController } from "./certificate.js";
import { upgradeExchange } from "./exchange.js";
import { Gate } from "./gate.js";
import { Links } from "./links.js";
import { watchMembers } from "./members.js";

const TIMING = {
  pingMs: PING_MS,
  /** How long a request waits for the cluster's agent to connect. */
  patienceMs: 10_000,
  /** How long the hub's word on a token or a right is believed. */
  rememberMs: 10_000,
  /** How often the right behind an open stream is checked. */
  recheckMs: 30_000,
};

export interface TunnelServerOptions {
  listen: { host: string; port: number };
  signal: AbortSignal;
  /** Called with the port, once the server answers there. */
  onReady?: (port: number) => void;
  timing?: Partial<typeof TIMING>;
}

async function listenOn(server: Server, { host, port }: TunnelServerOptions["listen"]): Promise<number> {
  await once(server.listen(port, host), "listening").catch((cause: unknown) => {
    const message = `Cannot listen on ${host}:${port}: ${messageOf(cause)}. Choose another --serve address.`;
    throw new SpokewiseError("LISTEN_FAILED", message, { cause, terminal: true });
  });
  return (server.address() as AddressInfo).port;
}

/** Runs one replica of the hub's end. It resolves after `signal` has aborted and every connection is closed. */
export async function runTunnelServer(hub: Runtime, options: TunnelServerOptions): Promise<void> {
  const { client, informers, logger } = hub;
  const timing = { ...TIMING, ...options.timing };
  await fetchInfo(client, options.signal);
  const members = await watchMembers(hub);
  const links = new Links(hub, timing);
  const gate = new Gate({ access: new Access(client, timing.rememberMs), members, links, logger, ...timing });

  // A caller may bring a token and no certificate, so the gate judges certificates, and not TLS.
  const server = createServer({
    requestCert: true,
    rejectUnauthorized: false,
    handshakeTimeout: 10_000,
    headersTimeout: 20_000,
    // Longer than clients keep an idle connection, so that they never write into one that is closing.
    keepAliveTimeout: 100_000,
    // Finds a caller that has vanished from a quiet watch.
    keepAlive: true,
    keepAliveInitialDelay: 30_000,
    maxHeaderSize: 65_536,
  });
  const sockets = new Set<Socket>();
  server.on("connection", (socket: Socket) => sockets.add(socket.once("close", () => sockets.delete(socket))));
  server.on("request", (request, response) => void gate.handle({ request, response }));
  server.on("upgrade", (request: IncomingMessage, _, head: Buffer) => void gate.handle(upgradeExchange(request, head)));

  let certified = (): void => {};
  const hasCertificate = new Promise<void>((resolve) => (certified = resolve));
  const certificates = certificateController(hub, (settings) => {
    server.setSecureContext(settings);
    certified();
  });
  await informers.start(options.signal);

  const ending = new AbortController();
  const running = runControllers(hub, [certificates], AbortSignal.any([options.signal, ending.signal]));
  const watching = members.changed$.subscribe((cluster) => {
    const objection = members.objection(cluster);
    if (objection) links.sever(cluster, objection);
  });
  try {
    await Promise.race([hasCertificate, running]);
    if (options.signal.aborted) return;
    const port = await listenOn(server, options.listen);
    server.on("error", (err) => logger.error({ err }, "cannot accept a connection"));
    options.onReady?.(port);
    await running;
  } finally {
    ending.abort();
    const closed = new Promise((resolve) => server.close(resolve));
    await links.drain();
    for (const socket of sockets) socket.destroy();
    await Promise.all([closed, running]);
    watching.unsubscribe();
  }
}
