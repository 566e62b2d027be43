import { existsSync, readdirSync, readFileSync } from "node:fs";
import { extname } from "node:path";
import type { FastifyInstance } from "fastify";
import { HttpError } from "../http-error.js";

const TYPES: Record<string, string> = { ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

/** Beside the compiled server, or in the workspace's output when this runs from source. */
const BUILT = ["../web/", "../../dist/web/"].map((path) => new URL(path, import.meta.url));

/** Serves the web UI from memory, so that no request ever names a file. */
export function assetRoutes(app: FastifyInstance): void {
  const folder = BUILT.find((url) => existsSync(url));
  if (!folder) throw new Error("The dashboard's web UI is missing from this build. Run `npm run build`.");
  for (const name of readdirSync(new URL("assets/", folder))) {
    const content = readFileSync(new URL(`assets/${name}`, folder));
    // Names hold a hash of the content.
    app.get(`/assets/${name}`, (_, reply) =>
      reply
        .type(TYPES[extname(name)] ?? "application/octet-stream")
        .header("cache-control", "max-age=31536000, immutable")
        .send(content),
    );
  }
  const page = readFileSync(new URL("index.html", folder));
  // The UI has its own addresses, and says so itself when one leads nowhere.
  app.setNotFoundHandler((request, reply) => {
    if (request.method === "GET" && !/^\/(api|assets)\//.test(request.url))
      return reply.type("text/html; charset=utf-8").send(page);
    throw new HttpError(404, "NOT_FOUND", "There is no such route. /openapi.json lists them.");
  });
}
