// The names of a tenant's Services and pods.
import { isIPv6 } from "node:net";
import type { Answer } from "dns-packet";
import type { Pod, Service } from "@spokewise/api/public";
import { CLUSTER_DOMAIN } from "./config.js";
import { hasEnded, isReady } from "./pod-status.js";
import { isHeadless } from "./services.js";

export interface Directory {
  service(namespace: string, name: string): Service | undefined;
  pods(namespace: string): readonly Pod[];
  /** Where pods reach it. */
  addressOf(service: Service): string | undefined;
}

const ttl = 5;

const addressRecord = (name: string, data: string): Answer => ({ name, ttl, type: isIPv6(data) ? "AAAA" : "A", data });

function membersOf({ metadata, spec }: Service, directory: Directory): { host: string; address: string; pod: Pod }[] {
  const selector = Object.entries(spec?.selector ?? {});
  if (selector.length === 0) return [];
  return directory.pods(metadata.namespace ?? "").flatMap((pod) => {
    const address = pod.status?.podIP;
    const serves = spec?.publishNotReadyAddresses || (isReady(pod) && !pod.metadata.deletionTimestamp);
    if (!address || !serves || hasEnded(pod) || selector.some(([key, value]) => pod.metadata.labels?.[key] !== value))
      return [];
    const named = pod.spec?.subdomain === metadata.name ? pod.spec.hostname : undefined;
    return [{ host: named ?? address.replace(/[.:]/g, "-"), address, pod }];
  });
}

function portRecords(name: string, domain: string, service: Service, prefix: string, directory: Directory): Answer[] {
  const port = service.spec?.ports?.find((each) => prefix === `_${each.name}._${each.protocol?.toLowerCase()}`);
  if (!port) return [];
  const record = (target: string, number: number): Answer => ({
    name,
    ttl,
    type: "SRV",
    data: { target, port: number, priority: 0, weight: 1 },
  });
  if (!isHeadless(service)) return [record(domain, port.port)];
  return membersOf(service, directory).flatMap(({ host, pod }) => {
    const { targetPort = port.port } = port;
    const declared = pod.spec?.containers.flatMap(({ ports = [] }) => ports).find((each) => each.name === targetPort);
    const number = typeof targetPort === "number" ? targetPort : declared?.containerPort;
    return number ? [record(`${host}.${domain}`, number)] : [];
  });
}

/** Whether a name is the tenant's to answer. Reverse look-ups count, since the spoke's DNS would show its own names. */
export const isOurs = (name: string): boolean =>
  [CLUSTER_DOMAIN, "in-addr.arpa", "ip6.arpa"].some((zone) => `.${name.toLowerCase()}`.endsWith(`.${zone}`));

/** Every record of a name, of whatever type. */
export function recordsOf(name: string, directory: Directory): Answer[] {
  const suffix = `.svc.${CLUSTER_DOMAIN}`;
  if (!name.toLowerCase().endsWith(suffix)) return [];
  const labels = name.toLowerCase().slice(0, -suffix.length).split(".");
  const [serviceName = "", namespace = ""] = labels.splice(-2);
  const service = directory.service(namespace, serviceName);
  if (!service) return [];
  const prefix = labels.join(".");
  if (labels.length === 2) return portRecords(name, `${serviceName}.${namespace}${suffix}`, service, prefix, directory);
  if (isHeadless(service)) {
    const members = membersOf(service, directory).filter(({ host }) => labels.length === 0 || host === prefix);
    return members.map(({ address }) => addressRecord(name, address));
  }
  if (labels.length > 0) return [];
  const alias = service.spec?.type === "ExternalName" && service.spec.externalName;
  if (alias) return [{ name, ttl, type: "CNAME", data: alias.replace(/\.$/, "") }];
  const address = directory.addressOf(service);
  return address ? [addressRecord(name, address)] : [];
}
