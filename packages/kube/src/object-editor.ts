import { keyOf, SpokewiseError, type Kind, type KubeObject, type ObjectRef } from "@spokewise/api";
import type { KubeClient } from "./client.js";
import { pause, type Clock } from "./clock.js";
import { isConflict, isNotFound } from "./http/api-error.js";

/** What an edit makes of the object, if it changes it, and what its caller is told. */
export interface Edited<T, Result> {
  next?: T;
  result: Result;
}

/** It gets undefined while there is no object. It may run several times, and must leave its argument as it is. */
export type Edit<T, Result> = (current: T | undefined) => Edited<T, Result>;

interface Waiting<T> {
  edit: Edit<T, unknown>;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

const MAX_ATTEMPTS = 100;
const MAX_PAUSE_MS = 200;

/**
 * Changes one object that other processes change too. Edits apply in the order of the calls, those that wait together
 * share one read and one write, and all of them start over after a conflict. An edit that throws affects no other.
 */
export class ObjectEditor<T extends KubeObject> {
  #waiting: Waiting<T>[] = [];
  #busy = false;

  constructor(
    private readonly context: { client: KubeClient; clock: Clock },
    private readonly kind: Kind<T>,
    private readonly ref: ObjectRef,
    private readonly subresource?: "status",
  ) {}

  edit<Result>(edit: Edit<T, Result>): Promise<Result> {
    return new Promise<Result>((resolve, reject) => {
      this.#waiting.push({ edit, resolve, reject });
      if (!this.#busy) void this.#drain();
    });
  }

  async #drain(): Promise<void> {
    this.#busy = true;
    while (this.#waiting.length > 0) {
      const batch = this.#waiting.splice(0);
      await this.#commit(batch).catch((error: unknown) => batch.forEach((each) => each.reject(error)));
    }
    this.#busy = false;
  }

  async #commit(batch: Waiting<T>[]): Promise<void> {
    const { client, clock } = this.context;
    for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
      const current = await client.find(this.kind, this.ref);
      batch.push(...this.#waiting.splice(0));
      let wanted: T | undefined = current;
      const answers = batch.map((each): (() => void) => {
        try {
          const { next = wanted, result } = each.edit(wanted);
          wanted = next;
          return () => each.resolve(result);
        } catch (error) {
          return () => each.reject(error);
        }
      });
      if (await this.#store(current, wanted)) return answers.forEach((answer) => answer());
      await pause(clock, Math.random() * Math.min(2 ** attempt, MAX_PAUSE_MS));
    }
    const message = `${this.kind.kind} "${keyOf(this.ref)}" was changed by others during each of ${MAX_ATTEMPTS} attempts to write it. Try again.`;
    throw new SpokewiseError("WRITE_CONTENDED", message);
  }

  /** False if someone else wrote first. */
  async #store(current: T | undefined, wanted: T | undefined): Promise<boolean> {
    const { client } = this.context;
    try {
      if (current && wanted) await client.update(this.kind, current, wanted, { subresource: this.subresource });
      else if (wanted) await client.create(this.kind, wanted);
      return true;
    } catch (error) {
      if (isConflict(error) || (current && isNotFound(error))) return false;
      throw error;
    }
  }
}
