import { auditTime, BehaviorSubject, map, merge, type Observable } from "rxjs";
import { AddonSet, managerComponent, type AgentAddon } from "@spokewise/addon";
import { ManagedClusterAddOn } from "@spokewise/api";
import { ignoreExisting, type Informer } from "@spokewise/kube";
import { addonState, type Fleet } from "@spokewise/sandbox";
import type { Row } from "./screen.js";

/** The addons under development, kept enabled on every spoke of a fleet. */
export class EnabledAddons {
  readonly #running = new AddonSet();
  readonly #names = new BehaviorSubject<string[]>([]);
  readonly #states: Informer<ManagedClusterAddOn>;
  readonly rows$: Observable<Row[]>;

  private constructor(private readonly fleet: Fleet) {
    this.#states = fleet.hub.informers.of(ManagedClusterAddOn);
    this.rows$ = merge(this.#states.changes$, this.#names).pipe(
      auditTime(30),
      map(() => this.rows()),
    );
  }

  static async start(fleet: Fleet, addons: readonly AgentAddon[]): Promise<EnabledAddons> {
    const enabled = new EnabledAddons(fleet);
    await fleet.run(
      managerComponent({ connection: fleet.hub.connection, addons: enabled.#running, leaderElection: false }),
    );
    await fleet.hub.informers.start();
    await enabled.replace(addons);
    return enabled;
  }

  rows(): Row[] {
    return this.fleet.spokes.flatMap(({ name: cluster }) =>
      this.#names.value.map((addon) => ({
        cluster,
        addon,
        ...addonState(this.#states.get({ namespace: cluster, name: addon })),
      })),
    );
  }

  /** An addon that is dropped stays with the manager, which still has its pre-delete hooks to run. */
  async replace(addons: readonly AgentAddon[]): Promise<void> {
    const { client } = this.fleet.hub;
    const names = addons.map(({ name }) => name);
    const dropped = this.#names.value.filter((name) => !names.includes(name));
    for (const addon of addons) this.#running.set(addon);
    await Promise.all(
      this.fleet.spokes.flatMap(({ name: namespace }) => [
        ...names.map((name) =>
          client.create(ManagedClusterAddOn, { metadata: { namespace, name }, spec: {} }).catch(ignoreExisting),
        ),
        ...dropped.map((name) => client.delete(ManagedClusterAddOn, { namespace, name })),
      ]),
    );
    this.#names.next(names);
  }
}
