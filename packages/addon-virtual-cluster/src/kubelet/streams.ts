// The kubelet's API: logs, exec, attach and port-forward. Each is passed to the spoke's API server, for the pod's copy.
import { STATUS_CODES, type IncomingMessage, type OutgoingHttpHeaders, type ServerResponse } from "node:http";
import { createServer, request, type Server } from "node:https";
import { pipeline, type Duplex } from "node:stream";
import { text } from "node:stream/consumers";
import type { TLSSocket } from "node:tls";
import { messageOf, Pod } from "@spokewise/api/public";
import { keyOf, KUBELET_CLIENT } from "../names.js";
import { Copies, type KubeletContext } from "./context.js";
import { rewording } from "./events.js";
import { ignore, type TlsFiles } from "./listener.js";
import { containersOf } from "./policy.js";

const STREAMS = { input: "stdin", output: "stdout", error: "stderr", tty: "tty" };
const LOG_OPTIONS = "follow previous sinceSeconds sinceTime timestamps tailLines limitBytes stream".split(" ");

/** By the kubelet's name for each: the subresource, and the API server's names for its parameters. */
const ROUTES = new Map<string, [subresource: string, parameters: Record<string, string>]>([
  ["containerLogs", ["log", Object.fromEntries(LOG_OPTIONS.map((name) => [name, name]))]],
  ["exec", ["exec", { ...STREAMS, command: "command" }]],
  ["attach", ["attach", STREAMS]],
  ["portForward", ["portforward", { port: "ports" }]],
]);

/** No other header goes on, so none can ask the spoke for another identity. */
const HANDSHAKE = /^(connection|upgrade|x-stream-protocol-version|sec-websocket-[a-z]+)$/;

class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export function createStreamServer(context: KubeletContext, tls: TlsFiles): Server {
  const [pods, copies] = [context.tenant.informers.of(Pod), new Copies(context, Pod)];

  function route({ url = "", socket }: IncomingMessage, upgrade: boolean): { path: string; key: string } {
    if ((socket as TLSSocket).getPeerCertificate().subject?.CN !== KUBELET_CLIENT)
      throw new Refusal(403, "Only the cluster's API server may call its kubelet.");
    const { pathname, searchParams } = new URL(url, "https://kubelet");
    const [, verb = "", namespace, name = "", container = ""] = pathname.split("/");
    const [subresource, parameters] = ROUTES.get(verb) ?? [];
    if (!parameters || upgrade === (subresource === "log"))
      throw new Refusal(404, "A virtual kubelet serves only logs, exec, attach and port-forward.");
    const pod = pods.get({ namespace, name });
    const copy = pod && copies.of(pod);
    if (!copy) throw new Refusal(404, `Pod "${namespace}/${name}" does not run on the spoke.`);
    const query = new URLSearchParams();
    if (subresource !== "portforward") {
      // Not one that the spoke has added.
      if (!containersOf(pod.spec).some((each) => each.name === container))
        throw new Refusal(404, `Pod "${namespace}/${name}" has no container "${container}".`);
      query.set("container", container);
    }
    for (const [ours, theirs] of Object.entries(parameters))
      for (const value of searchParams.getAll(ours)) query.append(theirs, value);
    const path = `/api/v1/namespaces/${copy.metadata.namespace}/pods/${copy.metadata.name}/${subresource}?${query.toString()}`;
    return { path, key: keyOf(pod.metadata) };
  }

  /** Resolves when the spoke has agreed. `caller` closing ends the request. */
  async function forward(incoming: IncomingMessage, caller: Duplex | ServerResponse, upgrade: boolean) {
    const { path, key } = route(incoming, upgrade);
    const options = await context.host.client.httpOptions(path);
    const passed = Object.entries(incoming.headersDistinct).filter(([name]) => upgrade && HANDSHAKE.test(name));
    const headers: OutgoingHttpHeaders = { ...Object.fromEntries(passed), ...options.headers };
    const outgoing = request({ ...options, method: upgrade && incoming.method === "POST" ? "POST" : "GET", headers });
    const [response, socket] = await new Promise<[IncomingMessage, Duplex?]>((resolve, reject) => {
      outgoing.on("error", reject).on("response", (answer) => resolve([answer]));
      outgoing.on("upgrade", (answer, upgraded, head) => {
        upgraded.on("error", ignore).setTimeout(0).unshift(head);
        resolve([answer, upgraded]);
      });
      caller.once("close", () => outgoing.destroy());
      if (caller.destroyed) outgoing.destroy();
      else outgoing.end();
    });
    if (upgrade ? socket : response.statusCode === 200) return { response, socket };
    // A connection on which an upgrade was refused must not be used again.
    const connection = response.socket;
    const answer = await text(response).finally(() => connection.destroy());
    const isStatus = response.headers["content-type"]?.includes("json");
    const message = isStatus ? ((JSON.parse(answer) as { message?: string }).message ?? answer) : answer;
    throw new Refusal(Math.max(response.statusCode ?? 502, 400), rewording([key])(message));
  }

  const statusOf = (error: unknown): number => (error instanceof Refusal ? error.status : 502);
  const server = createServer({ ...tls, requestCert: true, rejectUnauthorized: true });
  server.on("request", (incoming, answer) => {
    forward(incoming, answer, false).then(
      ({ response }) => {
        answer.writeHead(200, { "content-type": "text/plain" }).flushHeaders();
        pipeline(response, answer, ignore);
      },
      (error: unknown) => answer.writeHead(statusOf(error), { "content-type": "text/plain" }).end(messageOf(error)),
    );
  });
  server.on("upgrade", (incoming, caller, head) => {
    caller.on("error", ignore).unshift(head);
    forward(incoming, caller, true).then(
      ({ response, socket }) => {
        if (!socket) return;
        const lines = response.rawHeaders.map((part, index) => part + (index % 2 === 0 ? ": " : "\r\n"));
        caller.write(`HTTP/1.1 101 Switching Protocols\r\n${lines.join("")}\r\n`);
        caller.pipe(socket).pipe(caller);
        // What one side has sent before it closed, such as an exit code, still reaches the other.
        caller.once("close", () => socket.end(() => socket.destroy()));
        socket.once("close", () => caller.unpipe(socket).resume().end());
      },
      (error: unknown) => {
        const [status, message] = [statusOf(error), messageOf(error)];
        const head = [`HTTP/1.1 ${status} ${STATUS_CODES[status]}`, "connection: close", "content-type: text/plain"];
        caller.resume().end([...head, `content-length: ${Buffer.byteLength(message)}`, "", message].join("\r\n"));
      },
    );
  });
  return server;
}
