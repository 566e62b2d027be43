import { Environment, EnvironmentAssignment, EnvironmentTemplate } from "@spokewise/addon-environments/kinds";
import { ADDON_NAME, ADMIN_KEYS, ADMINS, GATEWAY, GATEWAY_INFO } from "@spokewise/addon-environments/names";
import { INFO as TUNNEL_INFO } from "@spokewise/addon-tunnel/names";
import {
  ConfigMap,
  Deployment,
  Service,
  SpokewiseError,
  type Kind,
  type KubeObject,
  type ObjectRef,
} from "@spokewise/api";
import { parseAddress } from "@spokewise/kube/settings/address";
import { environmentsManifests, type EnvironmentsInstallation } from "./manifests/environments.js";
import { findLive, isOurs, planApply, stubOf } from "./ownership.js";
import { deleteAll, dropFinalizers, listResource, planDisabling, waitUntilGone } from "./removal.js";
import { requireAnyHub } from "./require-hub.js";
import { chooseImage, rolloutObstacle } from "./rollout.js";
import { waitFor, type Plan, type Session } from "./session.js";
import { count, sample } from "./wording.js";

export interface EnvironmentsOptions extends Partial<Omit<EnvironmentsInstallation, "address">> {
  /** `HOST` or `HOST:PORT`. */
  address?: string;
}

const DEFAULTS = { replicas: 2, serviceType: "LoadBalancer" };
const SSH_PORT = 22;

export function readGatewayAddress(text: string): EnvironmentsInstallation["address"] {
  const address = parseAddress(text) ?? parseAddress(`${text}:${SSH_PORT}`);
  if (address && address.port > 0 && address.host !== "0.0.0.0" && !address.host.startsWith("-")) return address;
  const message = "--address must be HOST or HOST:PORT, with an IPv6 address in brackets.";
  throw new SpokewiseError("GATEWAY_ADDRESS_INVALID", message);
}

/** What is not asked for stays as it is installed. */
async function choose(session: Session, asked: EnvironmentsOptions): Promise<EnvironmentsInstallation> {
  const { client } = session;
  const [info, admins, service, gateway] = await Promise.all([
    client.find(ConfigMap, GATEWAY_INFO),
    client.find(ConfigMap, ADMINS),
    client.find(Service, GATEWAY),
    client.find(Deployment, GATEWAY),
  ]);
  const { host, port } = info?.data ?? {};
  const address =
    asked.address === undefined ? host && { host, port: Number(port) } : readGatewayAddress(asked.address);
  if (!address) {
    const message = "Say where users will reach the SSH gateway, with --address HOST or --address HOST:PORT.";
    throw new SpokewiseError("GATEWAY_ADDRESS_REQUIRED", message);
  }
  return {
    address,
    replicas: asked.replicas ?? gateway?.spec?.replicas ?? DEFAULTS.replicas,
    serviceType: asked.serviceType ?? service?.spec?.type ?? DEFAULTS.serviceType,
    adminKeys: asked.adminKeys ?? admins?.data?.[ADMIN_KEYS]?.split("\n").filter(Boolean) ?? [],
    ...(await chooseImage(session, GATEWAY, asked)),
  };
}

/** Plans to install or upgrade the kinds, the gateway and the manager of environments. */
export async function planEnvironmentsInstall(session: Session, options: EnvironmentsOptions): Promise<Plan> {
  await requireAnyHub(session);
  if (!(await session.client.find(ConfigMap, TUNNEL_INFO))) {
    const message = "Logins reach their environments through the tunnel. Run `spokewise tunnel install` first.";
    throw new SpokewiseError("TUNNEL_NOT_INSTALLED", message);
  }
  const chosen = await choose(session, options);
  const install = await planApply(session, environmentsManifests(chosen));
  return {
    objects: install.objects,
    async run() {
      await install.run();
      const { host, port } = chosen.address;
      session.report(
        `Installed environments. Port ${port} of ${host} must lead to Service ${GATEWAY.namespace}/${GATEWAY.name}.`,
      );
      session.report(`Enable the addons "tunnel" and "${ADDON_NAME}" on the clusters that are to host them.`);
      if (!session.wait) return;
      for (const { metadata } of install.objects.filter(({ kind }) => kind === Deployment.kind)) {
        await waitFor(session, metadata.name, () => rolloutObstacle(session, metadata as Required<ObjectRef>, "ready"));
      }
      session.report("The gateway and the manager are ready.");
    },
  };
}

/** Plans to take the agents off their clusters, and then the rest off the hub. Templates are the user's, and stay. */
export async function planEnvironmentsUninstall(session: Session): Promise<Plan> {
  const all = environmentsManifests({
    ...DEFAULTS,
    address: { host: "", port: SSH_PORT },
    adminKeys: [],
    image: "unused",
  });
  const objectsOf = ({ group, plural }: Kind<KubeObject>): Promise<KubeObject[]> =>
    listResource(session, { group, resource: plural });
  const [live, environments, templates, assignments] = await Promise.all([
    findLive(session, all),
    objectsOf(Environment),
    objectsOf(EnvironmentTemplate),
    objectsOf(EnvironmentAssignment),
  ]);
  if (environments.length > 0) {
    const names = sample(environments.map(({ metadata }) => metadata.name));
    const message = `The hub still has ${count(environments.length, "environment")}: ${names}. Nothing was changed. Run \`spokewise env delete NAME --wait\` for each.`;
    throw new SpokewiseError("ENVIRONMENTS_REMAIN", message);
  }
  const kept = templates.length > 0 && `${EnvironmentTemplate.plural}.${EnvironmentTemplate.group}`;
  const ours = live
    .filter((object) => object !== undefined)
    .filter((object) => isOurs(object) && object.metadata.name !== kept);
  if (ours.length === 0) {
    session.report(`Environments are not installed on ${session.client.config.server}, so there is nothing to remove.`);
    return { objects: [], run: () => Promise.resolve() };
  }
  const removal = await planDisabling(session, ADDON_NAME);
  return {
    objects: [...removal.objects, ...ours.map(stubOf)],
    async run() {
      const clusters = await removal.run();
      // Left by forced deletions. No agent will release them now.
      await Promise.all(assignments.map((assignment) => dropFinalizers(session, assignment)));
      await deleteAll(session, ours);
      if (session.wait) await waitUntilGone(session, "environments to be removed", ours);
      session.report(`Uninstalled environments, and disabled the addon on ${count(clusters, "cluster")}.`);
      if (kept) session.report(`Kept ${count(templates.length, "template")}, and the CRD ${kept}.`);
    },
  };
}
