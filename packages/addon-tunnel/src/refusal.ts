import { SpokewiseError } from "@spokewise/api/public";

const REASONS = {
  400: "BadRequest",
  401: "Unauthorized",
  403: "Forbidden",
  404: "NotFound",
  409: "Conflict",
  429: "TooManyRequests",
  502: "ServiceUnavailable",
  503: "ServiceUnavailable",
};

/** The tunnel's own answer, in the form that kubectl prints. */
export class Refusal extends SpokewiseError {
  readonly headers = { "content-type": "application/json" };

  constructor(
    readonly status: keyof typeof REASONS,
    message: string,
  ) {
    super("TUNNEL_REFUSED", message);
  }

  get body(): string {
    const { status: code, message } = this;
    const status = { kind: "Status", apiVersion: "v1", metadata: {}, status: "Failure" };
    return JSON.stringify({ ...status, message, reason: REASONS[code], code });
  }
}
