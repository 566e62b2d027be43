import { BehaviorSubject, firstValueFrom, ReplaySubject } from "rxjs";
import { abortable, type ConditionUpdate, type ConnectionConfig, type PemSource } from "@spokewise/kube";
import type { KeyedCertificate } from "@spokewise/kube/certificates";

export interface HubAccess {
  /** It follows renewals, so what is built on it never needs to restart. */
  connection: ConnectionConfig;
  agentId?: string;
}

const live = (read: () => string): PemSource => ({
  get pem() {
    return read();
  },
});

/** Hands the cluster's credentials from the part of the agent that gets them to the parts that use them. */
export class Membership {
  /** How the last renewal went. */
  readonly rotation$ = new BehaviorSubject<ConditionUpdate | undefined>(undefined);
  readonly #access = new ReplaySubject<HubAccess>(1);
  #certificate: KeyedCertificate = { certPem: "", keyPem: "" };

  /** Resolves once the cluster has credentials. */
  access(signal: AbortSignal): Promise<HubAccess> {
    return abortable(firstValueFrom(this.#access), signal);
  }

  useCredentials(access: HubAccess): void {
    this.#access.next(access);
  }

  useCertificate(certificate: KeyedCertificate, hub: ConnectionConfig, agentId: string): void {
    this.#certificate = certificate;
    this.useCredentials({ connection: this.connectionTo(hub), agentId });
  }

  /** Clients read their credentials again every few seconds and after a 401, and so find the newest certificate. */
  connectionTo(hub: ConnectionConfig): ConnectionConfig {
    const user = { cert: live(() => this.#certificate.certPem), key: live(() => this.#certificate.keyPem) };
    return { ...hub, insecureSkipTlsVerify: false, user };
  }
}
