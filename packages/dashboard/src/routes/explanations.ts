import type { FastifyInstance, FastifyRequest } from "fastify";
import { explain, type Explanation, type Subject } from "@spokewise/fleet";
import { explanation } from "@spokewise/fleet/model/schemas";
import { answers, named, onCluster, type ApiContext, type Named, type OnCluster } from "./context.js";

export function explanationRoutes(api: FastifyInstance, { model, callerOf }: ApiContext): void {
  async function explainFor(request: FastifyRequest, subject: Subject): Promise<Explanation> {
    const { kind, cluster, name } = subject;
    const { client, permissions } = await callerOf(request);
    await permissions.require(kind, name, kind === "cluster" ? undefined : cluster);
    return explain(model, client, subject);
  }

  const response = answers(explanation);
  api.get<Named>(
    "/clusters/:name/explanation",
    { schema: { summary: "Why a cluster is not healthy", params: named, response } },
    (request) => explainFor(request, { kind: "cluster", cluster: request.params.name, name: request.params.name }),
  );
  for (const kind of ["addon", "work"] as const) {
    api.get<OnCluster>(
      `/clusters/:cluster/${kind}s/:name/explanation`,
      { schema: { summary: `Why one ${kind} on a cluster is not healthy`, params: onCluster, response } },
      (request) => explainFor(request, { kind, ...request.params }),
    );
  }
}
