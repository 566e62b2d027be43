import { randomInt } from "node:crypto";
import { createServer } from "node:net";
import { codeOf } from "@spokewise/api";

// Below the range that outgoing connections draw from, so none of them takes the port while an API server restarts.
const [LOWEST, HIGHEST] = [15_000, 30_000];

/** A loopback port that was free a moment ago. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(LOWEST, HIGHEST);
    if (await isFree(port)) return port;
  }
}

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const server = createServer();
    server.on("error", (error) => (codeOf(error) === "EADDRINUSE" ? resolve(false) : reject(error)));
    server.listen(port, "127.0.0.1", () => server.close(() => resolve(true)));
  });
}
