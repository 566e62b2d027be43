import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { connectToHub, exposedPorts, exposePort, handleSignals, unexposePort } from "spokewise/agent";
import { SpokewiseError } from "spokewise/api";
import type { Logger } from "spokewise/kube";

/** In a pod, all of these find their values by themselves. */
export interface PreviewOptions {
  hubKubeconfig?: string;
  kubeconfig?: string;
  namespace?: string;
  /** Where to listen; everywhere by default. */
  address?: string;
  logger?: Logger;
}

interface Page {
  text: string;
  server: Server;
}

const portOf = ({ server }: Page): number => (server.address() as AddressInfo).port;

function requestOf(data: unknown): { name: string; text?: string } {
  const { name, text } = (data ?? {}) as Record<string, unknown>;
  if (typeof name === "string" && name && (text === undefined || typeof text === "string")) return { name, text };
  const message = 'Send {"name": "sale", "text": "..."} to publish a page, or its name alone to remove it.';
  throw new SpokewiseError("BAD_REQUEST", message, { terminal: true });
}

/** Publishes and removes pages as signals ask, until `signal` aborts. */
export async function runPreview(signal: AbortSignal, options: PreviewOptions = {}): Promise<void> {
  const { hubKubeconfig, address, logger, ...scope } = options;
  const pages = new Map<string, Page>();

  async function listen(name: string): Promise<Page> {
    const page: Page = { text: "", server: createServer() };
    page.server.on("request", (_, response) =>
      response.setHeader("content-type", "text/plain; charset=utf-8").end(page.text),
    );
    await once(page.server.listen(0, address), "listening");
    pages.set(name, page);
    return page;
  }

  // One port takes both requests, which keeps them in order. Doing either twice does no harm.
  async function publish(data: unknown): Promise<{ hosts: string[] }> {
    const { name, text } = requestOf(data);
    const known = pages.get(name);
    if (text !== undefined) {
      const page = Object.assign(known ?? (await listen(name)), { text });
      return { hosts: await exposePort(portOf(page), { ...scope, autoName: name }) };
    }
    if (known) await unexposePort(portOf(known), scope);
    known?.server.close();
    pages.delete(name);
    return { hosts: [] };
  }

  // Nothing listens any more on the ports that an earlier run exposed.
  for (const port of (await exposedPorts(scope)).keys()) await unexposePort(port, scope);

  const hub = connectToHub({ kubeconfig: hubKubeconfig, logger });
  try {
    await handleSignals(hub, { addon: "preview", handlers: { publish }, signal });
  } finally {
    hub.close();
    for (const { server } of pages.values()) server.close();
  }
}
