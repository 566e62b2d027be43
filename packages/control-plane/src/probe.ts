import { Agent, get } from "node:https";
import type { KeyedCertificate } from "@spokewise/kube/certificates";

const TIMEOUT_MS = 5000;

/** Asks a starting API server whether it answers yet, over one connection. */
export class Probe {
  readonly #agent: Agent;

  constructor(caPem: string, { certPem, keyPem }: KeyedCertificate) {
    this.#agent = new Agent({ keepAlive: true, ca: caPem, cert: certPem, key: keyPem });
  }

  succeeds(url: string): Promise<boolean> {
    return new Promise((resolve) => {
      const request = get(url, { agent: this.#agent, timeout: TIMEOUT_MS }, (response) => {
        response.on("close", () => resolve(response.statusCode === 200)).resume();
      });
      request.on("timeout", () => request.destroy()).on("error", () => resolve(false));
    });
  }

  close(): void {
    this.#agent.destroy();
  }
}
