import { isRecord } from "@spokewise/api";

/** Not base64, so that an API server refuses the Secret rather than store this. */
const HIDDEN = "(hidden)";

/** A copy without the data of any Secret, even of one inside another object. */
export function hideSecrets(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(hideSecrets);
  if (!isRecord(value)) return value;
  const { data, stringData, ...rest } = value;
  if (value.kind === "Secret" && (data || stringData)) {
    const keys = [data, stringData].filter(isRecord).flatMap((map) => Object.keys(map));
    return { ...rest, data: Object.fromEntries(keys.map((key) => [key, HIDDEN])) };
  }
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, hideSecrets(field)]));
}
