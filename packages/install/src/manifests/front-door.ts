// What a first-party addon's server needs to be found from outside the hub.
import { allow, ConfigMap, Role, RoleBinding, Service, type KubeObject, type ObjectRef } from "@spokewise/api";
import { installed } from "./object.js";
import { podLabels } from "./workload.js";

export interface FrontDoor {
  replicas: number;
  serviceType: string;
}

export const FRONT_DOOR_DEFAULTS: FrontDoor = { replicas: 2, serviceType: "LoadBalancer" };

/** Lets every user of the hub read one ConfigMap. */
export const readableByAll = (ref: ObjectRef, verbs: readonly string[]): KubeObject[] => [
  installed(Role, ref, { rules: [allow(ConfigMap.group, [ConfigMap.plural], verbs, [ref.name])] }),
  installed(RoleBinding, ref, {
    roleRef: { apiGroup: Role.group, kind: Role.kind, name: ref.name },
    subjects: [{ apiGroup: Role.group, kind: "Group", name: "system:authenticated" }],
  }),
];

/** The Service of the Deployment `ref`. Users are told one port, so a node port is that same one. */
export function frontService(
  ref: ObjectRef,
  type: string,
  port: { name: string; port: number; targetPort: string },
  more: Service["spec"] = {},
): Service {
  const ports = [{ ...port, ...(type === "NodePort" && { nodePort: port.port }) }];
  return installed(Service, ref, { spec: { type, selector: podLabels(ref), ports, ...more } });
}
