// What the commands for virtual clusters print.
import { kubeconfigOf } from "@spokewise/addon-tunnel";
import { modeOf, READY } from "@spokewise/addon-virtual-cluster/virtual-cluster";
import { connectTenant, findTenant, listTenants, standingOf } from "@spokewise/install";
import { formatYaml } from "@spokewise/kube";
import { formatData, isDataFormat } from "../fleet/display.js";
import { withHub, type ConnectionFlags } from "../hub-command.js";
import { formatTable } from "../terminal.js";
import { writePrivate } from "../tunnel/reach.js";

export interface ListFlags extends ConnectionFlags {
  cluster?: string;
  output?: string;
}

export interface AccessFlags extends Omit<ListFlags, "output"> {
  outputFile?: string;
  server?: string;
  user?: string;
  group?: string[];
  lifetime: number;
}

export async function printList({ cluster: spoke, output, ...flags }: ListFlags): Promise<void> {
  const clusters = await withHub(flags, (hub) => listTenants(hub, { spoke }));
  if (isDataFormat(output)) return console.log(formatData(output, clusters));
  if (clusters.length === 0) return console.error("There are no virtual clusters.");
  const rows = clusters.map((cluster) => {
    const [{ metadata, status }, { state, message }] = [cluster, standingOf(cluster)];
    const detail = state === READY ? (status?.endpoint ?? "") : message;
    return [metadata.namespace ?? "", metadata.name, modeOf(cluster), status?.version ?? "", state, detail];
  });
  console.log(formatTable([["CLUSTER", "NAME", "MODE", "VERSION", "STATE", "DETAIL"], ...rows]));
}

export function printKubeconfig(name: string, flags: AccessFlags): Promise<void> {
  const { cluster: spoke, outputFile, server, user, lifetime: lifetimeMs } = flags;
  const groups = flags.group ?? (user === undefined ? ["system:masters"] : []);
  return withHub(flags, async (hub) => {
    const cluster = await findTenant(hub, { name, spoke });
    const connection = await connectTenant(hub, cluster, { server, user: user ?? "admin", groups, lifetimeMs });
    const text = formatYaml([kubeconfigOf(`${cluster.metadata.namespace}-${name}`, connection)]);
    if (outputFile === undefined) process.stdout.write(text);
    else await writePrivate(outputFile, text);
    if (server === undefined && cluster.spec.serviceType === "ClusterIP")
      console.error("Its address works only inside the spoke. From elsewhere, set spec.serviceType or pass --server.");
  });
}
