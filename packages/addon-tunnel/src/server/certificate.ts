// Keeps the server's TLS settings: its own certificate, and the CAs of the hub's client certificates.
import { X509Certificate } from "node:crypto";
import { isIP } from "node:net";
import type { SecureContextOptions } from "node:tls";
import { merge, of } from "rxjs";
import { ConfigMap, messageOf, Secret, SpokewiseError } from "@spokewise/api/public";
import { createAuthority, issueCertificate, keysOf, type Controller, type Runtime } from "@spokewise/kube/public";
import { CA_KEY, infoOf } from "../info.js";
import { AUTHORITY, HUB_AUTHENTICATION, INFO, SERVER_HOST } from "../names.js";
import { clientAuthorities } from "./trust.js";

const DAY_SECONDS = 86_400;
/** Callers keep the CA in their kubeconfigs, so it is never replaced unasked. */
const AUTHORITY_SECONDS = 3650 * DAY_SECONDS;
const SERVING_SECONDS = 30 * DAY_SECONDS;
const WARNING_MS = 90 * DAY_SECONDS * 1000;
const KEY = "certificate";
const SECRET = `Secret "${AUTHORITY.namespace}/${AUTHORITY.name}"`;

/** Each replica signs a certificate of its own, whose key never leaves its memory. `use` gets each new one. */
export function certificateController(hub: Runtime, use: (settings: SecureContextOptions) => void): Controller {
  const { client, informers, logger, clock } = hub;
  const secrets = informers.of(Secret, AUTHORITY);
  const infos = informers.of(ConfigMap, INFO);
  const authentication = informers.of(ConfigMap, HUB_AUTHENTICATION);

  async function createSecret(signal: AbortSignal): Promise<Secret> {
    const { certPem, keyPem } = await createAuthority({
      commonName: "spokewise-tunnel-ca",
      lifetimeSeconds: AUTHORITY_SECONDS,
    });
    const stringData = { "tls.crt": certPem, "tls.key": keyPem };
    return client.create(Secret, { metadata: AUTHORITY, type: "kubernetes.io/tls", stringData }, { signal });
  }

  async function reconcile(_key: string, { signal }: { signal: AbortSignal }) {
    const published = infos.get(INFO);
    const host = new URL(infoOf(published).url).hostname.replace(/^\[|\]$/g, "");
    const { data } = secrets.get(AUTHORITY) ?? (await createSecret(signal));
    const read = (key: string): string => Buffer.from(data?.[key] ?? "", "base64").toString();
    const authority = { certPem: read("tls.crt"), keyPem: read("tls.key") };
    const { certPem: cert, keyPem: key } = await issueCertificate(authority, {
      commonName: "spokewise-tunnel",
      dnsNames: isIP(host) ? [SERVER_HOST] : [SERVER_HOST, host],
      ipAddresses: isIP(host) ? [host] : [],
      usages: ["server"],
      lifetimeSeconds: SERVING_SECONDS,
    }).catch((cause: unknown) => {
      const message = `${SECRET} cannot sign: ${messageOf(cause)} Delete it to get a new CA.`;
      throw new SpokewiseError("AUTHORITY_INVALID", message, { cause });
    });
    const { validTo } = new X509Certificate(authority.certPem);
    if (Date.parse(validTo) - clock.now() < WARNING_MS)
      logger.warn({ validTo }, `the CA expires soon: delete ${SECRET} to get a new one`);

    const ca = clientAuthorities(authentication.get(HUB_AUTHENTICATION)?.data?.["client-ca-file"]);
    if (published) {
      const wanted = { ...published, data: { ...published.data, [CA_KEY]: authority.certPem } };
      await client.update(ConfigMap, published, wanted, { signal });
    }
    use({ cert, key, ca });
    return { requeueAfterMs: DAY_SECONDS * 1000 };
  }

  const keys$ = merge(
    of(KEY),
    keysOf(secrets, () => KEY),
    keysOf(infos, () => KEY),
    keysOf(authentication, () => KEY),
  );
  return { name: "tunnel-certificate", keys$, reconcile };
}
