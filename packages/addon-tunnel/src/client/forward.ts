import { once } from "node:events";
import { createServer, type AddressInfo, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import { messageOf, SpokewiseError } from "@spokewise/api/public";
import { ignore, splice } from "../pipes.js";

export interface ForwardOptions {
  port: number;
  signal: AbortSignal;
  onListening: (port: number) => void;
  /** Told why one connection failed. The others go on. */
  onError: (error: unknown) => void;
}

/** Joins each connection to a local port with a new one from `open`. Only on loopback, since nobody is asked who they are. */
export async function forwardPort(open: () => Promise<Duplex>, options: ForwardOptions): Promise<void> {
  const { port, signal, onListening, onError } = options;
  // A refusal should stop the command, and not only the first program that connects.
  (await open()).destroy();
  const sockets = new Set<Socket>();
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
    sockets.add(socket.on("error", ignore).once("close", () => sockets.delete(socket)));
    open().then(
      (remote) => splice(socket, remote),
      (error: unknown) => {
        socket.destroy();
        onError(error);
      },
    );
  });
  await once(server.listen(port, "127.0.0.1"), "listening").catch((cause: unknown) => {
    const message = `Cannot listen on port ${port}: ${messageOf(cause)}. Choose another --port.`;
    throw new SpokewiseError("LISTEN_FAILED", message, { cause });
  });
  onListening((server.on("error", onError).address() as AddressInfo).port);
  if (!signal.aborted) await once(signal, "abort");
  for (const socket of sockets) socket.destroy();
  await once(server.close(), "close");
}
