import { Deployment, describe, SpokewiseError } from "@spokewise/api";
import { sample } from "@spokewise/api/wording";
import type { Session } from "./session.js";

/** Refuses to run beside a stock OCM's Deployments, whose names start with `prefix`: each would undo the other's work. */
export async function refuseStockOcm(
  { client }: Session,
  namespace: string,
  prefix: string,
  remedy: string,
): Promise<void> {
  const running = (await client.list(Deployment, { namespace })).filter(
    ({ metadata, spec }) => metadata.name.startsWith(prefix) && spec?.replicas !== 0,
  );
  if (running.length === 0) return;
  const message = `Open Cluster Management already runs on ${client.config.server}: ${sample(running.map(describe))}. Nothing was changed. ${remedy}`;
  throw new SpokewiseError("STOCK_OCM_RUNNING", message);
}
