import { virtualClusterAddon } from "@spokewise/addon-virtual-cluster/addon";
import { virtualClusterCrd } from "@spokewise/addon-virtual-cluster/crd";
import { ADDON_NAME } from "@spokewise/addon-virtual-cluster/names";
import { VirtualCluster } from "@spokewise/addon-virtual-cluster/virtual-cluster";
import {
  allow,
  ClusterRole,
  CustomResourceDefinition,
  ManagedCluster,
  ManagedClusterAddOn,
  type KubeObject,
} from "@spokewise/api";
import { managerManifests } from "./manager.js";
import { installed } from "./object.js";
import { bindEverywhere } from "./rbac.js";
import type { ImageOptions } from "./workload.js";

const NAME = `spokewise-manager-${ADDON_NAME}`;
/** The manager's Deployment and service account. */
export const VIRTUAL_CLUSTER_MANAGER = { namespace: NAME, name: NAME };

/** All of the virtual-cluster addon on a hub, in the order in which to apply it. */
export function virtualClusterManifests(image: ImageOptions): KubeObject[] {
  const { group, plural } = VirtualCluster;
  const rules = [
    allow(group, [plural], ["list", "watch", "patch"]),
    allow(group, [`${plural}/status`], ["patch"]),
    allow(ManagedClusterAddOn.group, [ManagedClusterAddOn.plural], ["create"]),
    allow(ManagedCluster.group, [ManagedCluster.plural], ["get"]),
    allow("", ["namespaces"], ["get"]),
  ];
  return [
    installed(CustomResourceDefinition, virtualClusterCrd.metadata, { spec: virtualClusterCrd.spec }),
    installed(ClusterRole, { name: `${NAME}:spokes` }, { rules }),
    bindEverywhere(VIRTUAL_CLUSTER_MANAGER, `${NAME}:spokes`),
    ...managerManifests({
      ...image,
      addons: [virtualClusterAddon(image.image)],
      files: [],
      command: ["vcluster", "manager", `--agent-image=${image.image}`],
    }),
  ];
}
