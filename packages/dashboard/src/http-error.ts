import { SpokewiseError } from "@spokewise/api";
import { KubeApiError } from "@spokewise/kube";

/** A refusal whose status and message are meant for the caller. */
export class HttpError extends SpokewiseError {
  constructor(
    readonly status: number,
    code: string,
    message: string,
  ) {
    super(code, message);
  }
}

export function found<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new HttpError(404, "NOT_FOUND", `There is no ${what}. It may have been deleted.`);
  return value;
}

export interface Refusal {
  status: number;
  code: string;
  message: string;
}

/** What a caller is told about an error. The text of an unforeseen one stays in the log. */
export function refusalOf(error: unknown): Refusal {
  if (error instanceof SpokewiseError) {
    const { code, message } = error;
    if (error instanceof HttpError) return { status: error.status, code, message };
    if (error instanceof KubeApiError)
      return { status: error.status < 500 ? error.status : 502, code, message: error.serverMessage };
    if (code === "NOT_FOUND") return { status: 404, code, message };
    return { status: code.startsWith("KUBE_") ? 502 : 400, code, message };
  }
  const { statusCode = 500, message } = error as { statusCode?: number; message: string };
  if (statusCode < 500) return { status: statusCode, code: "BAD_REQUEST", message };
  return { status: 500, code: "INTERNAL", message: "The dashboard failed to answer. Its log has the cause." };
}
