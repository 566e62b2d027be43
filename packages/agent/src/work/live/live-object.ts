import type { Kind, Manifest, ObjectRef } from "@spokewise/api";
import { isLaterVersion, statusOf, type KubeClient, type WatchEvent } from "@spokewise/kube";
import type { ObjectStream } from "./object-stream.js";

const versionOf = ({ metadata }: Manifest): string => metadata.resourceVersion ?? "";

/** One object on the spoke, present or not. It is read once, and then kept current by a stream and by our writes. */
export class LiveObject {
  /** Its last state, while it is gone. A Job that cleans up after itself may never be seen finished otherwise. */
  departed: Manifest | undefined;
  #object: Manifest | undefined;
  #known = false;
  #version = "";
  #goneAt: string | undefined;
  /** These tell an answer that was overtaken while it travelled. */
  #changes = 0;
  #interruptions = 0;

  constructor(
    private readonly client: KubeClient,
    private readonly stream: ObjectStream,
    readonly ref: ObjectRef,
    private readonly onChange: () => void,
  ) {}

  get kind(): Kind {
    return this.stream.kind;
  }

  /** Whether `read` can answer without a request. */
  get known(): boolean {
    return this.#known;
  }

  async read(signal: AbortSignal): Promise<Manifest | undefined> {
    if (this.#known) return this.#object;
    await this.stream.opened;
    const [changes, interruptions] = [this.#changes, this.#interruptions];
    const found = await this.client.find(this.kind, this.ref, { signal });
    if (changes === this.#changes) this.#set(found);
    else if (found && interruptions === this.#interruptions) this.#offer(found);
    return this.#known ? this.#object : found;
  }

  /** Sends a write and keeps its answer. A deletion answers with nothing. */
  async write<T extends Manifest | undefined>(send: () => Promise<T>): Promise<T> {
    await this.stream.opened;
    const interruptions = this.#interruptions;
    try {
      const stored = await send();
      if (!stored || interruptions !== this.#interruptions) this.#known = false;
      else if (this.#offer(stored)) this.onChange();
      return stored;
    } catch (error) {
      // Any other refusal leaves the object as we know it.
      if ([undefined, 404, 409].includes(statusOf(error))) this.#known = false;
      throw error;
    }
  }

  changed({ type, object }: WatchEvent<Manifest>): void {
    // Deleting a finished Pod answers with the Pod, at the very version at which the watch reports it gone.
    const goneNow = type === "DELETED" && versionOf(object) === this.#version;
    if (!goneNow && !isLaterVersion(versionOf(object), this.#version)) return;
    if (type === "DELETED") {
      this.#goneAt = versionOf(object);
      this.departed = this.stream.metadataOnly ? this.#object : object;
      this.#set(undefined);
    } else if (this.stream.metadataOnly) {
      // Often this is the echo of a write whose answer is about to arrive, so the content is not fetched yet.
      this.#known = false;
      this.#changes++;
    } else this.#set(object);
    this.#version = versionOf(object);
    this.onChange();
  }

  interrupted(): void {
    this.#known = false;
    this.#version = "";
    this.#changes++;
    this.#interruptions++;
    this.onChange();
  }

  /** Takes `object` unless something later is known, and says whether it was news. */
  #offer(object: Manifest): boolean {
    if (versionOf(object) === this.#goneAt) return false;
    const news = isLaterVersion(versionOf(object), this.#version);
    if (news || versionOf(object) === this.#version) this.#set(object);
    return news;
  }

  #set(object: Manifest | undefined): void {
    this.#object = object;
    this.#known = true;
    this.#changes++;
    if (!object) return;
    this.#version = versionOf(object);
    this.departed = undefined;
  }
}
