import { fastify } from "fastify";
import type { Registry } from "prom-client";
import { codeOf, messageOf, SpokewiseError } from "@spokewise/api";

export interface ProbeOptions {
  host: string;
  port: number;
  registry: Registry;
  /** The parts of the process that are not ready. */
  unready: () => string[];
}

/** Serves `/healthz`, `/readyz` and `/metrics` over plain HTTP. Returns a function that stops serving. */
export async function serveProbes({ host, port, registry, unready }: ProbeOptions): Promise<() => Promise<void>> {
  const app = fastify({ forceCloseConnections: true });
  // An unreachable API server is no reason to be restarted, so health says only that the process answers.
  app.get("/healthz", () => "ok\n");
  app.get("/readyz", (_, reply) => {
    const waiting = unready();
    return waiting.length === 0 ? "ok\n" : reply.code(503).send(`waiting for ${waiting.join(", ")}\n`);
  });
  app.get("/metrics", async (_, reply) => reply.type(registry.contentType).send(await registry.metrics()));
  try {
    await app.listen({ host, port });
  } catch (cause) {
    const problem = codeOf(cause) === "EADDRINUSE" ? "another program listens there" : messageOf(cause);
    throw new SpokewiseError(
      "LISTEN_FAILED",
      `Cannot listen on ${host}:${port}: ${problem}. Choose another --listen address.`,
      { cause },
    );
  }
  return () => app.close();
}
