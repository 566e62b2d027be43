import { ServerResponse, type IncomingMessage, type OutgoingHttpHeaders } from "node:http";
import type { Socket } from "node:net";
import { cut, ignore } from "../pipes.js";
import type { Refusal } from "../refusal.js";

/** A request and its answer, whether or not it asks for another protocol. */
export interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
  /** The protocol that it asks for. */
  upgrade?: string;
}

/** Node gives an upgrade only its socket, but one that is refused needs an ordinary answer. */
export function upgradeExchange(request: IncomingMessage, head: Buffer): Exchange {
  const socket = request.socket.on("error", ignore);
  if (head.length > 0) socket.unshift(head);
  const response = new ServerResponse(request);
  response.shouldKeepAlive = false;
  response.assignSocket(socket);
  // The HTTP server no longer tells this response that its socket has drained.
  socket.on("drain", () => response.emit("drain"));
  response.once("finish", () => socket.destroySoon());
  return { request, response, upgrade: request.headers.upgrade };
}

/** Agrees to an upgrade, and gives the bare connection. */
export function switchProtocols(
  { request, response }: Exchange,
  upgrade: string,
  headers: OutgoingHttpHeaders,
): Socket {
  response.writeHead(101, { ...headers, connection: "Upgrade", upgrade }).flushHeaders();
  response.detachSocket(request.socket);
  // A caller that has said all it had to may still be waiting for the answer.
  request.socket.allowHalfOpen = true;
  return request.socket;
}

export function refuse({ request, response }: Exchange, { status, headers, body }: Refusal): void {
  if (response.headersSent) return cut(request.socket);
  response.writeHead(status, headers).end(body);
  request.resume();
}
