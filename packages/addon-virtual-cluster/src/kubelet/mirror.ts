// Keeps copies on the spoke of the objects that a tenant's pods need.
import { EMPTY, merge, type Observable } from "rxjs";
import { specHash, type Kind, type KubeObject } from "@spokewise/api/public";
import { isConflict, keysOf, KubeApiError, type Controller, type Draft } from "@spokewise/kube/public";
import { keyOf, refOf } from "../names.js";
import { Copies, type KubeletContext } from "./context.js";
import { rewording, warn } from "./events.js";
import { FIELD_MANAGER, hostMetadata, isMadeFor, sourceOf, WRITTEN } from "./host-names.js";

export interface MirrorRules<T extends KubeObject> {
  kind: Kind<T>;
  /** All of the copy but its metadata, or undefined if there is to be none. */
  content(source: T): Omit<Draft<T>, "metadata"> | undefined;
  /** Why no copy is made. One that exists stays, since it may hold data. */
  refusal?(source: T): string | undefined;
  /** What the tenant should know about an object that is not taken at its word. */
  warning?(source: T): string | undefined;
  /** Tells the tenant how the copy fares. */
  report?(source: T, copy: T): Promise<unknown>;
  /** More keys to look at. */
  keys$?: Observable<string>;
}

export interface Mirror extends Controller {
  /** Resolves once the copy is up to date, and to false if one of an earlier object is still in its way. */
  sync(key: string): Promise<boolean>;
}

export function mirror<T extends KubeObject>(context: KubeletContext, rules: MirrorRules<T>): Mirror {
  const { tenant, host, config } = context;
  const { kind } = rules;
  const [sources, copies] = [tenant.informers.of(kind), new Copies(context, kind)];
  const running = new Map<string, Promise<boolean>>();

  async function write(source: T, content: object, copy: T | undefined): Promise<T> {
    const metadata = hostMetadata(config.clusterNamespace, source);
    metadata.annotations[WRITTEN] = specHash(content);
    if (copy?.metadata.annotations?.[WRITTEN] === metadata.annotations[WRITTEN]) return copy;
    try {
      return await host.client.apply(kind, { ...content, metadata } as Draft<T>, {
        fieldManager: FIELD_MANAGER,
        force: true,
      });
    } catch (error) {
      if (error instanceof KubeApiError && !isConflict(error))
        await warn(context, source, "RefusedBySpoke", rewording([keyOf(source.metadata)])(error.serverMessage));
      throw error;
    }
  }

  async function step(key: string): Promise<boolean> {
    const [source, copy] = [sources.get(refOf(key)), copies.at(key)];
    const content = source && rules.content(source);
    if (copy && !(source && content && isMadeFor(copy, source))) await copies.remove(copy);
    if (!source || !content) return true;
    if (copy && (copy.metadata.deletionTimestamp || !isMadeFor(copy, source))) return false;
    if (rules.refusal?.(source)) return true;
    const written = await write(source, content, copy);
    await rules.report?.(source, written);
    return true;
  }

  // Pods call this too, and two steps for one key could write an old value over a new one.
  function sync(key: string): Promise<boolean> {
    const run = (): Promise<boolean> => step(key);
    const next = (running.get(key)?.then(run, run) ?? run()).finally(() => {
      if (running.get(key) === next) running.delete(key);
    });
    running.set(key, next);
    return next;
  }

  const ownKey = (copy: T): string | undefined =>
    sourceOf(copy)?.split("/").length === 2 ? sourceOf(copy) : undefined;
  return {
    name: kind.plural,
    keys$: merge(keysOf(sources), keysOf(copies.informer, ownKey), rules.keys$ ?? EMPTY),
    sync,
    async reconcile(key) {
      await sync(key);
      const source = sources.get(refOf(key));
      const warning = source && (rules.refusal?.(source) ?? rules.warning?.(source));
      if (source && warning) await warn(context, source, "NotSupported", warning);
    },
  };
}
