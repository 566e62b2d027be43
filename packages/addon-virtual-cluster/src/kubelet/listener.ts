import { once } from "node:events";
import type { AddressInfo, Server, Socket } from "node:net";

/** As PEM. The CA is that of the API server's client certificate. */
export type TlsFiles = Record<"cert" | "key" | "ca", string>;

export interface Listener {
  port: number;
  /** Also ends its connections. */
  close(): void;
}

export const ignore = (): void => {};

export async function listen(server: Server, address: { host: string; port: number }): Promise<Listener> {
  const sockets = new Set<Socket>();
  server.on("connection", (socket: Socket) => {
    sockets.add(socket.on("error", ignore).on("close", () => sockets.delete(socket)));
  });
  await once(server.listen(address), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
