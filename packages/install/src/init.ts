import { planInvitation, type Invitation, type InvitationOptions } from "./invitation.js";
import { hubManifests } from "./manifests/hub.js";
import { HUB } from "./manifests/names.js";
import type { ImageOptions } from "./manifests/workload.js";
import { planApply } from "./ownership.js";
import { chooseImage, rolloutObstacle } from "./rollout.js";
import { waitFor, type Plan, type Session } from "./session.js";
import { refuseStockOcm } from "./stock-ocm.js";

export interface InitOptions extends InvitationOptions, Partial<ImageOptions> {}

/** Plans to install or upgrade the hub, and to invite spokes. */
export async function planInit(session: Session, options: InitOptions): Promise<Plan<Invitation>> {
  const remedy = "Spokewise's agents can join that hub as it is. To replace its controllers, remove them first.";
  await refuseStockOcm(session, HUB.namespace, "cluster-manager-", remedy);
  const image = await chooseImage(session, HUB, options);
  const invitation = await planInvitation(session, options);
  const install = await planApply(session, hubManifests(image));
  return {
    objects: install.objects,
    async run() {
      await install.run();
      session.report(`Installed the hub on ${session.client.config.server}, in namespace ${HUB.namespace}.`);
      if (session.wait) {
        await waitFor(session, "the hub", () => rolloutObstacle(session, HUB, "ready"));
        session.report("The hub is ready.");
      }
      return invitation.run();
    },
  };
}
