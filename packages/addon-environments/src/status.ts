import type { Condition, KubeObject } from "@spokewise/api/public";
import { mergeConditions, type ConditionUpdate } from "@spokewise/kube/public";

/** An object's status with these conditions and fields, so that both change in one write. An undefined field is removed. */
export function statusWith<Status extends { conditions?: Condition[] }>(
  { metadata, status }: KubeObject & { status?: Status },
  updates: readonly ConditionUpdate[],
  fields: NoInfer<Status>,
  now: number,
  remove?: readonly string[],
): Status {
  const stamped = updates.map((update) => ({ ...update, observedGeneration: metadata.generation }));
  const merged = { ...status, ...fields, conditions: mergeConditions(status?.conditions, stamped, { now, remove }) };
  return JSON.parse(JSON.stringify(merged)) as Status;
}
