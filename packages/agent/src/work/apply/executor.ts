import { describe, SpokewiseError, SubjectAccessReview, type Executor } from "@spokewise/api";
import { ignoreExisting, statusOf, type KubeClient } from "@spokewise/kube";
import { isReadOnly } from "../manifest-configs.js";
import { explain } from "../redaction.js";
import type { Target } from "../target.js";

export const EXECUTOR_REFUSED = "EXECUTOR_REFUSED";

function verbsFor({ settings, owned }: Target): string[] {
  if (isReadOnly(settings)) return ["get"];
  return ["get", "create", "update", "patch", ...(owned ? ["delete"] : [])];
}

/** Throws unless the work's executor could do by itself what the agent is about to do for it. */
export async function checkExecutor(
  client: KubeClient,
  executor: Executor | undefined,
  target: Target,
  signal: AbortSignal,
): Promise<void> {
  if (!executor) return;
  const account = executor.subject?.serviceAccount;
  if (!account) {
    const message = "The work's executor names no ServiceAccount. Set spec.executor.subject.serviceAccount.";
    throw new SpokewiseError(EXECUTOR_REFUSED, message, { terminal: true });
  }
  const user = `system:serviceaccount:${account.namespace}:${account.name}`;
  const groups = ["system:serviceaccounts", `system:serviceaccounts:${account.namespace}`, "system:authenticated"];
  const refusal = (problem: string): SpokewiseError =>
    new SpokewiseError(EXECUTOR_REFUSED, `The executor ${user} ${problem}. Grant it that on the managed cluster.`);

  const verbs = verbsFor(target);
  const reviews = await Promise.all(
    verbs.map((verb) => {
      const spec = { user, groups, resourceAttributes: { ...target.id, verb } };
      return client.create(SubjectAccessReview, { metadata: {}, spec }, { signal });
    }),
  );
  const denied = verbs.filter((_, index) => !reviews[index]?.status?.allowed);
  if (denied.length > 0) throw refusal(`may not ${denied.join(", ")} ${describe(target.manifest)}`);

  if (target.kind.group !== "rbac.authorization.k8s.io" || isReadOnly(target.settings)) return;
  // Only the API server can tell whether a role or binding grants more than its author holds.
  const headers = { "impersonate-user": user, "impersonate-group": groups };
  await client
    .create(target.kind, { ...target.manifest, metadata: target.ref }, { dryRun: true, headers, signal })
    .catch(ignoreExisting)
    .catch((error: unknown) => {
      throw statusOf(error) === 403 ? refusal(`may not grant these rights: ${explain(error)}`) : error;
    });
}
