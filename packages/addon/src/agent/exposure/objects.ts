// The Service and the Ingress of one exposure. They share nothing with any other, or with the addon's own manifests.
import { EXPOSED_BY_LABEL, EXPOSED_PORT_LABEL, type Ingress, type Service } from "@spokewise/api";
import type { Draft } from "@spokewise/kube";
import { labelFor, shortHash } from "./hosts.js";
import type { ExposureOwner, Owner } from "./owner.js";

export interface Exposure {
  owner: Owner;
  port: number;
  hosts: readonly string[];
  selector: Record<string, string>;
  ingressClassName?: string;
  annotations?: Record<string, string>;
  tlsSecret?: string;
}

/** It leaves out the UID, so that a port can be withdrawn after its owner has gone. */
export const ownerId = ({ kind, name }: ExposureOwner): string => shortHash(`${kind}/${name}`);

/** A Service's name has 63 characters at most, and starts with a letter. */
export const exposureName = (owner: ExposureOwner, port: number): string =>
  `port-${port}-${labelFor(owner.name).slice(0, 40)}-${ownerId(owner)}`;

export const hostsOf = ({ spec }: Ingress): string[] => (spec?.rules ?? []).flatMap(({ host }) => host ?? []);

const secretFor = (host: string): string => `${host.length > 249 ? labelFor(host) : host}-tls`;

export function exposureObjects(exposure: Exposure): { service: Draft<Service>; ingress: Draft<Ingress> } {
  const { owner, port, hosts, selector, ingressClassName, annotations, tlsSecret } = exposure;
  const { apiVersion, kind } = owner;
  const { namespace, name, uid = "" } = owner.metadata;
  const metadata = {
    namespace,
    name: exposureName({ kind, name }, port),
    labels: { [EXPOSED_BY_LABEL]: ownerId({ kind, name }), [EXPOSED_PORT_LABEL]: String(port) },
    ownerReferences: [{ apiVersion, kind, name, uid }],
  };
  const backend = { service: { name: metadata.name, port: { number: port } } };
  return {
    service: {
      metadata,
      spec: { selector, ports: [{ name: `port${port}`, protocol: "TCP", port, targetPort: port }] },
    },
    ingress: {
      metadata: { ...metadata, annotations },
      spec: {
        ingressClassName,
        rules: hosts.map((host) => ({ host, http: { paths: [{ path: "/", pathType: "Prefix", backend }] } })),
        tls: hosts.map((host) => ({ hosts: [host], secretName: tlsSecret ?? secretFor(host) })),
      },
    },
  };
}
