import { infoOf, readTunnelUrl } from "@spokewise/addon-tunnel/info";
import { ADDON_NAME, INFO, SERVER } from "@spokewise/addon-tunnel/names";
import { ConfigMap, Deployment, Service, SpokewiseError, type ObjectRef } from "@spokewise/api";
import { tunnelManifests, type TunnelInstallation } from "./manifests/tunnel.js";
import { findLive, isOurs, planApply, stubOf } from "./ownership.js";
import { deleteAll, planDisabling, waitUntilGone } from "./removal.js";
import { requireAnyHub } from "./require-hub.js";
import { chooseImage, rolloutObstacle } from "./rollout.js";
import { waitFor, type Plan, type Session } from "./session.js";
import { count } from "./wording.js";

const DEFAULTS = { replicas: 2, serviceType: "LoadBalancer" };

/** What is not asked for stays as it is installed. */
async function choose(session: Session, asked: Partial<TunnelInstallation>): Promise<TunnelInstallation> {
  const [info, service] = await Promise.all([
    session.client.find(ConfigMap, INFO),
    session.client.find(Service, SERVER),
  ]);
  if (asked.url === undefined && !info) {
    const message = "Say where spokes and users will reach the tunnel's server, with --url https://HOST:PORT.";
    throw new SpokewiseError("TUNNEL_URL_REQUIRED", message);
  }
  return {
    url: asked.url === undefined ? infoOf(info).url : readTunnelUrl(asked.url, "--url"),
    replicas: asked.replicas ?? (Number(info?.data?.replicas) || DEFAULTS.replicas),
    serviceType: asked.serviceType ?? service?.spec?.type ?? DEFAULTS.serviceType,
    ...(await chooseImage(session, SERVER, asked)),
  };
}

/** Plans to install or upgrade the tunnel's server and its addon's manager. */
export async function planTunnelInstall(session: Session, options: Partial<TunnelInstallation>): Promise<Plan> {
  await requireAnyHub(session);
  const chosen = await choose(session, options);
  const install = await planApply(session, tunnelManifests(chosen));
  return {
    objects: install.objects,
    async run() {
      await install.run();
      session.report(`Installed the tunnel. ${chosen.url} must lead to Service ${SERVER.namespace}/${SERVER.name}.`);
      session.report(`Enable the addon "${ADDON_NAME}" on the clusters that you want to reach.`);
      if (!session.wait) return;
      for (const { metadata } of install.objects.filter(({ kind }) => kind === Deployment.kind)) {
        await waitFor(session, metadata.name, () => rolloutObstacle(session, metadata as Required<ObjectRef>, "ready"));
      }
      session.report("The tunnel's pods are ready.");
    },
  };
}

/** Plans to take the agents off their clusters, and then the rest off the hub. */
export async function planTunnelUninstall(session: Session): Promise<Plan> {
  const all = tunnelManifests({ ...DEFAULTS, url: "https://unused.invalid", image: "unused" });
  const ours = (await findLive(session, all)).filter((object) => object !== undefined).filter(isOurs);
  if (ours.length === 0) {
    session.report(`No tunnel is installed on ${session.client.config.server}, so there is nothing to remove.`);
    return { objects: [], run: () => Promise.resolve() };
  }
  const removal = await planDisabling(session, ADDON_NAME);
  return {
    objects: [...removal.objects, ...ours.map(stubOf)],
    async run() {
      const clusters = await removal.run();
      await deleteAll(session, ours);
      if (session.wait) await waitUntilGone(session, "the tunnel to be removed", ours);
      session.report(`Uninstalled the tunnel, and disabled it on ${count(clusters, "cluster")}.`);
    },
  };
}
