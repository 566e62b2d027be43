// Environments are an addon that a hub may lack, so they are read on demand, and with the caller's own client.
import type { FastifyInstance } from "fastify";
import { Type } from "typebox";
import * as actions from "@spokewise/fleet/environments/actions";
import { environmentRowOf } from "@spokewise/fleet/environments/rows";
import { environmentRow } from "@spokewise/fleet/environments/schemas";
import { worstFirst } from "@spokewise/fleet/model/states";
import { listRows, type ListQuery } from "../listing.js";
import { answers, named, type ApiContext, type Named } from "./context.js";
import { clusterQuery, pageOf } from "./reading.js";

const gateway = Type.Optional(Type.Object({ host: Type.String(), port: Type.Integer() }));
const body = Type.Object(
  { uid: Type.Optional(Type.String({ description: "Refuses a newer environment of the same name." })) },
  { additionalProperties: false },
);

export function environmentRoutes(api: FastifyInstance, { model, callerOf }: ApiContext): void {
  const listing = { summary: "Environments", querystring: clusterQuery, response: pageOf(environmentRow, { gateway }) };
  api.get<{ Querystring: ListQuery }>("/environments", { schema: listing }, async (request) => {
    const { client } = await callerOf(request);
    if (!(await actions.hasEnvironments(client))) return listRows([], request.query);
    const rows = (await actions.listEnvironments(client)).map(environmentRowOf).sort(worstFirst);
    return { ...listRows(rows, request.query), gateway: rows.length > 0 ? await actions.gatewayOf(client) : undefined };
  });

  for (const [verb, summary] of [
    ["reset", "Destroy an environment and deploy it again"],
    ["delete", "Delete an environment"],
  ] as const) {
    const schema = { summary, params: named, body, response: answers(Type.Object({})) };
    api.post<Named & { Body: { uid?: string } }>(`/environments/:name/${verb}`, { schema }, async (request) => {
      const { client } = await callerOf(request);
      const environment = await actions.getEnvironment(client, request.params.name, request.body.uid);
      if (verb === "reset") await actions.resetEnvironment({ ...model.runtime, client }, environment);
      else await actions.deleteEnvironment(client, environment);
      return {};
    });
  }
}
