import { createPrivateKey, X509Certificate } from "node:crypto";
import { SpokewiseError } from "@spokewise/api";
import { loadKubeconfig, readPem, type ConnectionConfig, type UserConfig } from "@spokewise/kube";

/** Reads the pair again if the kubelet swapped the Secret's files between our reading the one and the other. */
function withMatchingPair(user: UserConfig): UserConfig {
  const read = () => [readPem(user.cert, "client certificate"), readPem(user.key, "client key")];
  let [cert, key] = read();
  if (cert && key && !new X509Certificate(cert).checkPrivateKey(createPrivateKey(key))) [cert, key] = read();
  return cert && key ? { ...user, cert: { pem: cert }, key: { pem: key } } : user;
}

/**
 * A connection that reads the kubeconfig again whenever its client looks for fresh credentials, which is every few
 * seconds and after a 401. So it follows not only renewals, but also a new CA and a change from certificate to token.
 */
export function followKubeconfig(kubeconfig: string): ConnectionConfig {
  const first = loadKubeconfig({ kubeconfig });
  function current(): ConnectionConfig {
    const config = loadKubeconfig({ kubeconfig });
    if (config.server === first.server) return config;
    const message = `${kubeconfig} is now for the hub at ${config.server}, not ${first.server}. Restart the addon's agent.`;
    throw new SpokewiseError("HUB_CHANGED", message);
  }
  return {
    ...first,
    get ca() {
      return current().ca;
    },
    get user() {
      return withMatchingPair(current().user);
    },
  };
}
