import { Subject, type Observable } from "rxjs";
import { keyOf, type Kind, type ObjectRef } from "@spokewise/api";
import type { Runtime } from "@spokewise/kube";
import { LiveObject } from "./live-object.js";
import { ObjectStream } from "./object-stream.js";

/** Past this, one watch on the whole cluster serves a resource's other namespaces, which bounds the connections. */
const NAMESPACE_WATCHES = 4;

interface Scope {
  stream: ObjectStream;
  objects: Map<string, Entry>;
}

interface Entry {
  object: LiveObject;
  watchers: Set<string>;
  drop(): void;
}

/**
 * The objects on the spoke that works refer to, and no others. Events for the rest are dropped as they arrive.
 * A label selector would spare that, but ReadOnly objects cannot be labelled and anyone can remove a label.
 */
export class LiveObjects {
  readonly #scopes = new Map<string, Set<Scope>>();
  readonly #entries = new Map<string, Entry>();
  readonly #watched = new Map<string, Set<Entry>>();
  readonly #changed = new Subject<string>();
  /** Each watcher of an object that has changed. */
  readonly watchers$: Observable<string> = this.#changed.asObservable();

  constructor(private readonly runtime: Runtime) {}

  /** Follows an object for `watcher`, until a call to `keepOnly` leaves it out. */
  follow(watcher: string, kind: Kind, ref: ObjectRef): LiveObject {
    const resource = `${kind.apiVersion} ${kind.plural} ${kind.namespaced}`;
    const entry = this.#entries.get(`${resource} ${keyOf(ref)}`) ?? this.#add(resource, kind, ref);
    entry.watchers.add(watcher);
    this.#watched.set(watcher, (this.#watched.get(watcher) ?? new Set<Entry>()).add(entry));
    return entry.object;
  }

  keepOnly(watcher: string, objects: Iterable<LiveObject | undefined>): void {
    const kept = new Set(objects);
    const entries = this.#watched.get(watcher) ?? new Set();
    for (const entry of entries) {
      if (kept.has(entry.object)) continue;
      entries.delete(entry);
      entry.watchers.delete(watcher);
      if (entry.watchers.size === 0) entry.drop();
    }
    if (entries.size === 0) this.#watched.delete(watcher);
  }

  close(): void {
    for (const watcher of this.#watched.keys()) this.keepOnly(watcher, []);
  }

  #add(resource: string, kind: Kind, ref: ObjectRef): Entry {
    const scopes = this.#scopes.get(resource) ?? new Set();
    const scope =
      [...scopes].find(({ stream: { namespace = ref.namespace } }) => namespace === ref.namespace) ??
      this.#open(kind, scopes.size < NAMESPACE_WATCHES ? ref.namespace : undefined);
    this.#scopes.set(resource, scopes.add(scope));

    const key = keyOf(ref);
    const watchers = new Set<string>();
    const notify = (): void => watchers.forEach((watcher) => this.#changed.next(watcher));
    const drop = (): void => {
      this.#entries.delete(`${resource} ${key}`);
      scope.objects.delete(key);
      if (scope.objects.size > 0) return;
      scope.stream.close();
      scopes.delete(scope);
      if (scopes.size === 0) this.#scopes.delete(resource);
    };
    const entry = { object: new LiveObject(this.runtime.client, scope.stream, ref, notify), watchers, drop };
    scope.objects.set(key, entry);
    this.#entries.set(`${resource} ${key}`, entry);
    return entry;
  }

  #open(kind: Kind, namespace: string | undefined): Scope {
    const objects = new Map<string, Entry>();
    const stream = new ObjectStream(this.runtime, kind, namespace, {
      changed: (event) => objects.get(keyOf(event.object.metadata))?.object.changed(event),
      interrupted: () => objects.forEach(({ object }) => object.interrupted()),
    });
    return { stream, objects };
  }
}
