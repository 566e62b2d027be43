// The registration step of an addon's reconcile: permissions first, then the status from which the cluster works.
import { defer, filter, map, merge, ReplaySubject, startWith, Subject, switchMap, take, type Observable } from "rxjs";
import {
  ADDON_REGISTRATION_APPLIED,
  hasFinalizer,
  jsonEqual,
  kubeClientDriverOf,
  messageOf,
  SpokewiseError,
  type KubeObject,
  type OwnerReference,
} from "@spokewise/api";
import { isConflict, statusOf } from "@spokewise/kube";
import type { AgentAddon } from "../agent-addon.js";
import type { AddonResource } from "../manager/addon-resource.js";
import type { AddonSet } from "../manager/addon-set.js";
import type { HubView } from "../manager/hub-view.js";
import type { Pass } from "../manager/pass.js";
import type { RenderRequest } from "../manager/render-request.js";
import { clusterContext, installNamespace } from "../render-addon.js";
import { signalPermissions } from "../signals/declaration.js";
import { installationOf } from "../works/plan-works.js";
import { RegistrationCaches } from "./caches.js";
import { credentialsOf, publishedRegistrations, type Credential } from "./credentials.js";
import type { AddonRegistration } from "./declaration.js";
import { removeCached, writeGrant } from "./grant-writer.js";
import { GRANT_KINDS, grantId, grantLabels, grantsFor } from "./grants.js";
import { registrationProblem } from "./validate.js";

/** What one ManagedClusterAddOn is entitled to. */
export interface Entitlement {
  uid?: string;
  declared: AddonRegistration;
  credentials: Credential[];
  /** What it was worked out from: the addon, or the inputs of its function. */
  source: AgentAddon | RenderRequest;
}

/** How far the addon's render has come. */
export interface RenderProgress {
  /** The latest inputs whose configs were resolved. */
  request?: RenderRequest;
  /** Whether they have been rendered. */
  rendered: boolean;
}

function declarationFor({ agent, configs, ...input }: RenderRequest): AddonRegistration {
  if (typeof agent.registration !== "function") return agent.registration ?? {};
  const context = clusterContext(agent, { ...input, configs: configs.map(({ object }) => object) });
  const declared = agent.registration({ ...context, namespace: installNamespace(agent, context) }) ?? {};
  const problem = "then" in declared ? "it must not be async" : registrationProblem(declared);
  if (problem) throw new SpokewiseError("ADDON_INVALID", `${problem}.`);
  return declared;
}

function report(pass: Pass, status: "True" | "False", reason: string, message: string): void {
  pass.setCondition({ type: ADDON_REGISTRATION_APPLIED, status, reason, message });
  pass.urgent ||= status === "False";
}

export class Registrar {
  readonly #entitlements = new Map<string, Entitlement>();
  readonly #signingProblems = new Map<string, string>();
  readonly #entitled = new Subject<string>();
  readonly #signed = new Subject<string>();
  readonly #stopped = new ReplaySubject<void>(1);
  #caches?: RegistrationCaches;

  /** The key of each addon whose entitlement is new. */
  readonly entitled$: Observable<string> = this.#entitled.asObservable();
  /** Emits once, when an addon first has a registration. Until then nothing is watched. */
  readonly caches$: Observable<RegistrationCaches> = defer(() => this.addons.changes$).pipe(
    startWith(""),
    filter(() => this.addons.list().some(({ registration }) => registration)),
    take(1),
    map(() => this.caches),
  );
  /** The keys for which `register` has something new to do. */
  readonly keys$: Observable<string> = merge(
    this.#signed,
    this.caches$.pipe(switchMap(({ grantKeys$ }) => grantKeys$)),
  );

  /** `fixed` promises that the set of addons stays as it is. */
  constructor(
    private readonly hub: HubView,
    private readonly addons: AddonSet,
    private readonly fixed = false,
  ) {}

  get caches(): RegistrationCaches {
    const registering = (): string[] => this.addons.list().flatMap((each) => (each.registration ? each.name : []));
    this.#caches ??= new RegistrationCaches(this.hub, this.fixed ? registering() : undefined, this.#stopped);
    return this.#caches;
  }

  entitlement(key: string): Entitlement | undefined {
    return this.#entitlements.get(key);
  }

  /** Puts into the addon's status why its requests cannot be answered, or takes that out again. */
  setSigningProblem(key: string, problem: string | undefined): void {
    if (problem === this.#signingProblems.get(key)) return;
    if (problem) this.#signingProblems.set(key, problem);
    else this.#signingProblems.delete(key);
    this.#signed.next(key);
  }

  forget(key: string): void {
    this.#entitlements.delete(key);
    this.#signingProblems.delete(key);
  }

  stop(): void {
    this.#stopped.next();
  }

  async register(pass: Pass, progress: RenderProgress): Promise<void> {
    if (!pass.agent.registration) return this.#withdraw(pass);
    let entitlement: Entitlement | undefined;
    try {
      entitlement = this.#entitle(pass, progress);
    } catch (error) {
      const message = `The addon's \`registration\` function failed: ${pass.redact(messageOf(error))}`;
      pass.retry = true;
      return report(pass, "False", "RegistrationFailed", message);
    }
    // Until the install namespace is known, the cluster would put the Secrets into the default one.
    if (!entitlement || !pass.status.namespace) return;

    const refusal = await this.#grant(pass, entitlement.declared);
    const driver = kubeClientDriverOf(pass.status);
    const published = publishedRegistrations(entitlement.credentials, installationOf(pass.addon), driver);
    if (!jsonEqual(published, pass.status.registrations ?? [])) {
      pass.status.registrations = published.length > 0 ? published : undefined;
      // The agent's pods cannot start without their Secret.
      pass.urgent = true;
    }
    const signingProblem = this.#signingProblems.get(pass.key);
    if (refusal) report(pass, "False", "SetPermissionFailed", refusal);
    else if (signingProblem) report(pass, "False", "SigningFailed", pass.redact(signingProblem));
    else if (published.length === 0) reportNone(pass);
    else report(pass, "True", "SetPermissionApplied", "The cluster can obtain the agent's credentials.");
  }

  /** It does not need a render that works, so that certificates are renewed while one is broken. */
  #entitle({ key, agent, addon }: Pass, { request, rendered }: RenderProgress): Entitlement | undefined {
    const { uid } = addon.metadata;
    if (this.#entitlements.get(key)?.uid !== uid) this.forget(key);
    const known = this.#entitlements.get(key);
    const fixed = typeof agent.registration === "object" ? agent.registration : undefined;
    const source = fixed ? agent : request;
    // While new inputs do not render, the cluster keeps its workloads, and they keep their rights.
    if (!source || source === known?.source || (known && !fixed && !rendered)) return known;

    const declared = fixed ?? (request ? declarationFor(request) : {});
    const entitlement = { uid, source, declared, credentials: credentialsOf(declared, installationOf(addon)) };
    this.#entitlements.set(key, entitlement);
    this.#entitled.next(key);
    return entitlement;
  }

  /** Returns the hub's reason if it refuses a write. One refusal does not hold up the other writes. */
  async #grant(pass: Pass, { kubeClient }: AddonRegistration): Promise<string | undefined> {
    const { caches } = this;
    const { addon, hub, key, signal } = pass;
    const refusals: string[] = [];
    const note = (error: unknown): void => {
      if (isConflict(error) || signal.aborted) throw error;
      refusals.push(messageOf(error));
    };
    await caches.whenSynced(signal).catch(note);

    const permissions = kubeClient ? [...(kubeClient.permissions ?? []), ...signalPermissions(pass.agent)] : [];
    const wanted = grantsFor(permissions, installationOf(addon), kubeClientDriverOf(pass.status));
    const ids = new Set(wanted.map(grantId));
    for (const { informer, byAddon } of refusals.length > 0 ? [] : caches.grants) {
      for (const grant of wanted.filter(({ kind }) => kind === informer.kind.kind)) {
        const metadata = { ...grant.metadata, ownerReferences: ownersOf(pass, grant) };
        await writeGrant(hub.client, informer, { ...grant, metadata }, signal).catch(note);
      }
      for (const stale of byAddon.get(key).filter((grant) => !ids.has(grantId(grant)))) {
        await removeCached(hub.client, informer, stale, signal).catch(note);
      }
    }
    if (refusals.length === 0) return undefined;
    pass.retry = true;
    return `Cannot set the agent's permissions on the hub: ${refusals[0]}`;
  }

  /** An addon that had a registration in an earlier release has left permissions, which one look finds without a watch. */
  async #withdraw(pass: Pass): Promise<void> {
    const { hub, signal } = pass;
    this.forget(pass.key);
    const labelSelector = { matchLabels: grantLabels(installationOf(pass.addon)) };
    for (const kind of pass.status.registrations?.length ? GRANT_KINDS : []) {
      try {
        for (const { metadata } of await hub.client.list(kind, { labelSelector, metadataOnly: true, signal })) {
          await hub.client.delete(kind, metadata, { signal });
        }
      } catch (err) {
        if (statusOf(err) !== 403) throw err;
        hub.logger.warn({ key: pass.key, err }, `cannot remove the ${kind.plural} of an earlier registration`);
      }
    }
    pass.status.registrations = undefined;
    reportNone(pass);
  }
}

const reportNone = (pass: Pass): void =>
  report(pass, "True", "NilRegistration", "The addon's agent needs no credentials for the hub.");

/**
 * Lets the garbage collector do what it can while no manager runs. An addon can own only what is in its namespace, so
 * the rest goes to the definition. An owner in foreground deletion would have the grant removed as fast as it is made.
 */
function ownersOf({ addon, hub }: Pass, grant: KubeObject): OwnerReference[] {
  const ownedBy = <T extends KubeObject>(resource: AddonResource<T>, owner: T | undefined): OwnerReference[] => {
    if (!owner || hasFinalizer(owner, "foregroundDeletion")) return [];
    const { apiVersion, kind, name, uid } = resource.ownerReference(owner);
    return [{ apiVersion, kind, name, uid }];
  };
  return grant.metadata.namespace === addon.metadata.namespace
    ? ownedBy(hub.addons, addon)
    : ownedBy(hub.definitions, hub.definitions.get({ name: addon.metadata.name }));
}
