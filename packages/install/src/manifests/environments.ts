import { environmentsAddon } from "@spokewise/addon-environments/addon";
import { environmentCrds } from "@spokewise/addon-environments/crds";
import { Environment, EnvironmentAssignment, EnvironmentTemplate } from "@spokewise/addon-environments/kinds";
import { ADMIN_KEYS, ADMINS, GATEWAY, GATEWAY_INFO, SCHEDULER_LEASE } from "@spokewise/addon-environments/names";
import {
  AddOnPlacementScore,
  allow,
  ClusterRole,
  ConfigMap,
  CustomResourceDefinition,
  Lease,
  ManagedCluster,
  ManagedClusterAddOn,
  Namespace,
  Placement,
  PlacementDecision,
  READ_VERBS,
  Role,
  RoleBinding,
  Service,
  ServiceAccount,
  type KubeObject,
  type ObjectRef,
} from "@spokewise/api";
import { managerManifests } from "./manager.js";
import { installed } from "./object.js";
import { bindEverywhere, grantIn, serviceAccount } from "./rbac.js";
import { TUNNEL_USER_ROLE } from "./tunnel.js";
import { podLabels, replicated, type ImageOptions } from "./workload.js";

export interface EnvironmentsInstallation extends ImageOptions {
  /** Where users reach the gateway. The host is only for what `env create` prints. */
  address: { host: string; port: number };
  replicas: number;
  serviceType: string;
  adminKeys: readonly string[];
}

const SERVED = { name: "ssh", containerPort: 2222 };
const WATCH = ["list", "watch"];
const { group } = Environment;

// The gateway faces the network, so it is kept apart from the manager, and can change no environment.
const GATEWAY_RULES = {
  everywhere: [allow(group, [Environment.plural], WATCH)],
  atHome: [
    allow("", ["secrets"], [...READ_VERBS, "create"]),
    allow("", ["configmaps"], WATCH, [ADMINS.name]),
    allow("", ["configmaps"], ["patch"], [GATEWAY_INFO.name]),
  ],
};

const SCHEDULER_RULES = {
  everywhere: [
    allow(group, [Environment.plural], [...READ_VERBS, "patch", "delete"]),
    allow(group, [`${Environment.plural}/status`], ["patch"]),
    allow(group, [EnvironmentTemplate.plural], WATCH),
    allow(group, [EnvironmentAssignment.plural], [...READ_VERBS, "create", "patch", "delete"]),
    ...[ManagedCluster, ManagedClusterAddOn, AddOnPlacementScore, Placement, PlacementDecision].map((kind) =>
      allow(kind.group, [kind.plural], WATCH),
    ),
  ],
  atGateway: [
    allow("", ["secrets"], [...WATCH, "create", "delete"]),
    allow(Lease.group, [Lease.plural], ["create"]),
    allow(Lease.group, [Lease.plural], ["get", "update"], [SCHEDULER_LEASE.name]),
  ],
};

/** The manager's process also runs the scheduler. */
function managerWithScheduler(image: ImageOptions): KubeObject[] {
  const objects = managerManifests({
    ...image,
    addons: [environmentsAddon(image.image)],
    files: [],
    command: ["env", "manager", `--agent-image=${image.image}`],
  });
  const { namespace, name } = objects.find(({ kind }) => kind === ServiceAccount.kind)?.metadata as Required<ObjectRef>;
  const account = { namespace, name };
  return [
    installed(ClusterRole, { name: SCHEDULER_LEASE.name }, { rules: SCHEDULER_RULES.everywhere }),
    bindEverywhere(account, SCHEDULER_LEASE.name),
    ...grantIn(GATEWAY.namespace, account, SCHEDULER_RULES.atGateway),
    ...objects,
  ];
}

/** All that environments need on a hub, in the order in which to apply it. */
export function environmentsManifests(installation: EnvironmentsInstallation): KubeObject[] {
  const { address, replicas, serviceType: type, adminKeys, ...image } = installation;
  const { host, port } = address;
  const ports = [{ name: "ssh", port, targetPort: SERVED.name, ...(type === "NodePort" && { nodePort: port }) }];
  // The throttle and the audit log need the client's own address.
  const traffic = type === "ClusterIP" ? {} : { externalTrafficPolicy: "Local" };
  return [
    ...environmentCrds().map(({ metadata, spec }) => installed(CustomResourceDefinition, metadata, { spec })),
    installed(Namespace, { name: GATEWAY.namespace }, {}),
    installed(ConfigMap, GATEWAY_INFO, { data: { host, port: String(port) } }),
    installed(ConfigMap, ADMINS, { data: { [ADMIN_KEYS]: adminKeys.map((line) => `${line}\n`).join("") } }),
    installed(Role, GATEWAY_INFO, { rules: [allow("", ["configmaps"], ["get"], [GATEWAY_INFO.name])] }),
    installed(RoleBinding, GATEWAY_INFO, {
      roleRef: { apiGroup: Role.group, kind: Role.kind, name: GATEWAY_INFO.name },
      subjects: [{ apiGroup: Role.group, kind: "Group", name: "system:authenticated" }],
    }),
    ...serviceAccount(GATEWAY, GATEWAY_RULES),
    bindEverywhere(GATEWAY, TUNNEL_USER_ROLE, `${GATEWAY.name}-tunnel`),
    installed(Service, GATEWAY, { spec: { type, selector: podLabels(GATEWAY), ports, ...traffic } }),
    ...replicated({
      ...image,
      ref: GATEWAY,
      args: ["env", "gateway", `--serve=:${SERVED.containerPort}`],
      served: SERVED,
      memory: "128Mi",
      replicas,
    }),
    ...managerWithScheduler(image),
  ];
}
