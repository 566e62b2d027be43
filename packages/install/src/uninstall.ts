import {
  AppliedManifestWork,
  ConfigMap,
  DEFAULT_CLUSTER_SET,
  Deployment,
  describe,
  GLOBAL_CLUSTER_SET,
  isDeleting,
  ManagedCluster,
  ManagedClusterSet,
  Namespace,
  Pod,
  Secret,
  ServiceAccount,
  SpokewiseError,
  type CustomResourceDefinition,
  type KubeObject,
} from "@spokewise/api";
import { count, sample } from "@spokewise/api/wording";
import { CONVERSION_SECRET } from "@spokewise/hub/conversion/names";
import { agentManifests } from "./manifests/agent.js";
import { hubManifests } from "./manifests/hub.js";
import { AGENT, JOINER } from "./manifests/names.js";
import { installed } from "./manifests/object.js";
import { findOurs, isCrd, isOurs, stubOf } from "./ownership.js";
import { deleteAll, dropFinalizers, listResource, nothingToRemove, waitUntilGone } from "./removal.js";
import type { Plan, Session } from "./session.js";
import { BOOTSTRAP_SECRET, CREDENTIALS_SECRET, PENDING_SECRET } from "./spoke-state.js";

export interface UninstallOptions {
  side: "hub" | "agent";
  /** What becomes of the objects in Spokewise's CRDs. Without a choice, any such object stops the command. */
  data?: "purge" | "keep";
}

const ANY_IMAGE = { image: "" };
const AGENT_CREDENTIALS = [CREDENTIALS_SECRET, PENDING_SECRET].map((ref) => installed(Secret, ref, {}));

const INSTALLED = {
  hub: () => [...hubManifests(ANY_IMAGE), installed(Secret, JOINER, {}), installed(Secret, CONVERSION_SECRET, {})],
  agent: () => [...agentManifests(ANY_IMAGE), installed(ConfigMap, AGENT, {}), installed(Secret, BOOTSTRAP_SECRET, {})],
};

/** What a user would miss if it went with a namespace. */
const VALUABLES = {
  "": ["secrets", "configmaps", "persistentvolumeclaims", "services", "pods"],
  apps: ["deployments", "statefulsets", "daemonsets"],
  batch: ["cronjobs"],
};

const is =
  (kind: { kind: string }) =>
  (object: KubeObject): boolean =>
    object.kind === kind.kind;

const isBuiltInSet = (object: KubeObject): boolean =>
  is(ManagedClusterSet)(object) && [DEFAULT_CLUSTER_SET, GLOBAL_CLUSTER_SET].includes(object.metadata.name);

async function objectsOf(session: Session, crds: CustomResourceDefinition[]): Promise<KubeObject[]> {
  const lists = crds.map(({ spec }) => listResource(session, { group: spec.group, resource: spec.names.plural }));
  return (await Promise.all(lists)).flat().filter((object) => !isBuiltInSet(object));
}

/** What is in a namespace that is being deleted, as a cluster's is just after `detach`, goes whatever the user chooses. */
async function lasting({ client }: Session, objects: readonly KubeObject[]): Promise<KubeObject[]> {
  if (!objects.some(({ metadata }) => metadata.namespace)) return [...objects];
  const staying = (await client.list(Namespace)).filter((namespace) => !isDeleting(namespace));
  const names = new Set(staying.map(({ metadata }) => metadata.name));
  return objects.filter(({ metadata }) => !metadata.namespace || names.has(metadata.namespace));
}

async function strangersIn(session: Session, namespace: string, going: readonly KubeObject[]): Promise<KubeObject[]> {
  const lists = Object.entries(VALUABLES).flatMap(([group, resources]) =>
    resources.map((resource) => listResource(session, { group, resource }, namespace)),
  );
  const names = new Set(going.map(describe));
  const uids = new Set(going.map(({ metadata }) => metadata.uid));
  // A pod's owner is in these lists too, and speaks for it.
  const follows = (object: KubeObject): boolean =>
    object.metadata.ownerReferences?.some(({ uid }) => uids.has(uid) || is(Pod)(object)) ?? false;
  return (await Promise.all(lists))
    .flat()
    .filter((object) => !names.has(describe(object)) && !isOurs(object) && !follows(object))
    .filter(({ metadata }) => metadata.name !== "kube-root-ca.crt");
}

async function refuseToStrand(session: Session): Promise<void> {
  const clusters = await listResource(session, { group: ManagedCluster.group, resource: ManagedCluster.plural });
  if (clusters.length === 0) return;
  const names = sample(clusters.map(({ metadata }) => metadata.name));
  const message = `The hub still has ${count(clusters.length, "cluster")}: ${names}. Nothing was changed. Run \`spokewise detach NAME\` for each.`;
  throw new SpokewiseError("DATA_REMAINS", message);
}

function refuseToDestroy(side: string, data: readonly KubeObject[]): never {
  const works = data.filter(is(AppliedManifestWork));
  throw new SpokewiseError(
    "DATA_REMAINS",
    `Uninstalling the ${side} would delete ${count(data.length, "object")}: ${sample(data.map(describe))}. Nothing was changed. ` +
      (works.length > 0
        ? "With an AppliedManifestWork goes all that it applied; `spokewise detach` on the hub removes that in order. "
        : "") +
      "Pass --purge to delete them, or --keep-data to leave them with their CRDs.",
  );
}

/** Plans to remove what `init` or `join` installed. Objects of another installer are never touched. */
export async function planUninstall(session: Session, { side, data: choice }: UninstallOptions): Promise<Plan> {
  const { report } = session;
  const { server } = session.client.config;
  const ours = await findOurs(session, INSTALLED[side]());
  if (ours.length === 0) return nothingToRemove(session, `No Spokewise ${side} is installed`);
  if (side === "hub") await refuseToStrand(session);

  const keep = choice === "keep";
  const crds = keep ? [] : ours.filter(isCrd);
  const data = await objectsOf(session, crds);
  const atStake = choice ? [] : await lasting(session, data);
  if (atStake.length > 0) refuseToDestroy(side, atStake);

  const workloads = ours.filter(is(Deployment));
  // These have no label, and are ours only if the agent is.
  const credentials = side === "agent" && ours.some(is(ServiceAccount)) && !keep ? AGENT_CREDENTIALS : [];
  const rest = [
    ...credentials,
    ...ours.filter((object) => ![isCrd, is(Deployment), is(Namespace)].some((test) => test(object))),
  ];
  const namespaces: KubeObject[] = [];
  for (const namespace of keep ? [] : ours.filter(is(Namespace))) {
    const strangers = await strangersIn(session, namespace.metadata.name, [...data, ...rest, ...AGENT_CREDENTIALS]);
    if (strangers.length === 0) namespaces.push(namespace);
    else report(`Keeping ${describe(namespace)}, which holds ${sample(strangers.map(describe))}.`);
  }

  const stop = async (): Promise<void> => {
    await deleteAll(session, workloads, { propagationPolicy: "Foreground" });
    await waitUntilGone(session, `the ${side} to stop`, workloads);
  };
  // In the foreground, so that what the objects own has gone before their kinds do.
  const purge = async (): Promise<void> => {
    await deleteAll(session, data, { propagationPolicy: side === "agent" ? "Foreground" : "Background" });
    await waitUntilGone(session, "the data to be deleted", data);
  };
  return {
    objects: [...data, ...workloads, ...rest, ...crds, ...namespaces].map(stubOf),
    async run() {
      // The hub has finalizers to honour. The agent would apply everything again, so it stops first.
      if (side === "hub") await purge();
      await stop();
      if (side === "agent") {
        await Promise.all(data.filter(is(AppliedManifestWork)).map((record) => dropFinalizers(session, record)));
        await purge();
      }
      const last = [...rest, ...crds, ...namespaces];
      await deleteAll(session, last);
      if (session.wait) await waitUntilGone(session, `the ${side} to be removed`, last);
      report(
        `Uninstalled the ${side} from ${server}${keep ? ", and kept its CRDs, their objects and its namespaces" : ""}.`,
      );
      if (side === "agent") report("If the hub still lists this cluster, run `spokewise detach NAME --force` there.");
    },
  };
}
