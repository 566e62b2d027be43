import { SpokewiseError, type Kind, type KubeObject, type ObjectRef, keyOf } from "@spokewise/api";
import { abortable } from "./abort.js";
import { Informer, type InformerContext } from "./cache/informer.js";

export interface WaitOptions {
  signal?: AbortSignal;
  /** Unlimited by default. */
  timeoutMs?: number;
  /** Finishes "Gave up waiting for KIND NAME to ...". */
  goal?: string;
}

/** Watches one object until `done` accepts it; it is given undefined while the object does not exist. */
export async function waitForObject<T extends KubeObject>(
  context: InformerContext,
  kind: Kind<T>,
  ref: ObjectRef,
  done: (object: T | undefined) => boolean,
  { signal, timeoutMs = Infinity, goal = "be ready" }: WaitOptions = {},
): Promise<T | undefined> {
  const informer = new Informer(context, kind, { namespace: ref.namespace, name: ref.name });
  let cancel = (): void => {};
  try {
    informer.start();
    await informer.whenSynced(signal);
    const reached = new Promise<T | undefined>((resolve, reject) => {
      const check = (): void => {
        const object = informer.get(ref);
        if (done(object)) resolve(object);
      };
      check();
      informer.changes$.forEach(check).catch(reject);
      const message = `Gave up after ${timeoutMs / 1000} s waiting for ${kind.kind} "${keyOf(ref)}" to ${goal}. See its status for the cause.`;
      if (timeoutMs < Infinity)
        cancel = context.clock.after(timeoutMs, () => reject(new SpokewiseError("WAIT_TIMEOUT", message)));
    });
    return await abortable(reached, signal);
  } finally {
    cancel();
    informer.stop();
  }
}
