import type { FastifyRequest } from "fastify";
import { Type, type TSchema } from "typebox";
import type { FleetModel } from "@spokewise/fleet";
import type { Caller } from "../caller.js";
import type { Freshness } from "../freshness.js";

/** What every route of the API works with. */
export interface ApiContext {
  model: FleetModel;
  freshness: Freshness;
  /** Rejects unless the request's token is good. */
  callerOf: (request: FastifyRequest) => Promise<Caller>;
}

export const objectName = Type.String({ minLength: 1, maxLength: 253 });

const refusal = Type.Object(
  { code: Type.String(), message: Type.String() },
  { description: "Why the request failed, and what to do." },
);

/** Only what a response's schema names is sent, so no field of a cached object can slip out. */
export const answers = (schema: TSchema): object => ({ 200: schema, default: refusal });
