import { merge, mergeMap } from "rxjs";
import { Pod, type KubeObject } from "@spokewise/api/public";
import { keysOf, KubeApiError, type Controller } from "@spokewise/kube/public";
import { Claim, Event, timestamp } from "../kinds.js";
import { keyOf, refOf, sha256 } from "../names.js";
import { Copies, type KubeletContext } from "./context.js";
import { FIELD_MANAGER, hostName, isMadeFor, sourceOf } from "./host-names.js";

type Content = Omit<Event, keyof KubeObject | "involvedObject">;

/** One with the same `id` about the same object is updated, so a restart repeats nothing. */
async function record({ tenant }: KubeletContext, about: KubeObject, id: string, content: Content, fieldPath?: string) {
  const { apiVersion, kind, metadata } = about;
  const { namespace, name, uid } = metadata;
  const event = {
    metadata: { namespace, name: `${name.slice(0, 200).replace(/[-.]+$/, "")}.${sha256(`${uid}/${id}`).slice(0, 16)}` },
    involvedObject: { apiVersion, kind, namespace, name, uid, fieldPath },
    source: { component: "virtual-kubelet" },
    ...content,
  };
  await tenant.client.apply(Event, event, { fieldManager: FIELD_MANAGER, force: true }).catch((error: unknown) => {
    // Its namespace is going, or has gone.
    if (!(error instanceof KubeApiError && [403, 404].includes(error.status))) throw error;
  });
}

/** Tells the tenant why an object of its own has no effect. */
export function warn(context: KubeletContext, about: KubeObject, reason: string, message: string): Promise<void> {
  const firstTimestamp = about.metadata.creationTimestamp;
  const lastTimestamp = timestamp(context.tenant.clock.now());
  return record(context, about, reason, { type: "Warning", reason, message, firstTimestamp, lastTimestamp });
}

/** Replaces the spoke's names for these keys with the tenant's. */
export const rewording =
  (keys: Iterable<string>) =>
  (text: string): string =>
    [...keys].reduce((result, key) => result.replaceAll(hostName(key), () => refOf(key).name), text);

/** Repeats in the tenant what the spoke says about its pods and claims. `keysIn` gives what a pod's events may name. */
export function eventController(context: KubeletContext, keysIn: (pod: Pod) => string[]): Controller {
  const { host, tenant, config } = context;
  const namespace = config.clusterNamespace;
  const events = host.informers.of(Event, { namespace });
  const about = events.index("about", ({ involvedObject }) => [involvedObject.uid ?? ""]);
  const kinds = [Pod, Claim].map((kind) => ({
    kind: kind.kind,
    copies: new Copies<KubeObject>(context, kind).informer,
    sources: tenant.informers.of<KubeObject>(kind),
  }));
  const eventsOf = ({ metadata }: KubeObject): string[] =>
    about.get(metadata.uid ?? "").map((event) => keyOf(event.metadata));
  return {
    name: "events",
    concurrency: 2,
    keys$: merge(
      keysOf(events),
      // An event can arrive before the answer to the write that caused it.
      ...kinds.map(({ copies }) =>
        copies.changes$.pipe(mergeMap(({ type, object }) => (type === "added" ? eventsOf(object) : []))),
      ),
    ),
    async reconcile(key) {
      const event = events.get(refOf(key));
      const { copies, sources } = kinds.find(({ kind }) => kind === event?.involvedObject.kind) ?? {};
      const copy = copies?.get({ namespace, name: event?.involvedObject.name ?? "" });
      const source = copy && sources?.get(refOf(sourceOf(copy) ?? ""));
      if (!event || !copy || !source || event.involvedObject.uid !== copy.metadata.uid || !isMadeFor(copy, source))
        return;
      const { type, reason, message = "", count, series, metadata, involvedObject } = event;
      const firstTimestamp = event.firstTimestamp ?? metadata.creationTimestamp;
      const lastTimestamp = timestamp(
        Date.parse(series?.lastObservedTime ?? event.lastTimestamp ?? firstTimestamp ?? ""),
      );
      const reword = rewording(source.kind === Pod.kind ? keysIn(source) : [keyOf(source.metadata)]);
      const content = { type, reason, message: reword(message), count: series?.count ?? count ?? 1 };
      await record(
        context,
        source,
        metadata.uid ?? "",
        { ...content, firstTimestamp, lastTimestamp },
        involvedObject.fieldPath,
      );
    },
  };
}
