import { refusal, send, token } from "./api.js";
import { Store } from "./store.js";

/** Why what is shown may be old, and when it last was current. */
export interface Staleness {
  cause: "hub" | "server";
  since: string;
}

export const staleness: Store<Staleness | undefined> = new Store<Staleness | undefined>(undefined);
/** Rises whenever the fleet may have changed. */
export const revision: Store<number> = new Store(0);
/** The server's time, every few seconds. Ages are measured by it, since a wall screen's clock may be anything. */
export const now: Store<number> = new Store(Date.now());

/** The server speaks at least every 8 s. */
const SILENCE_MS = 12_000;
const RETRY_MS = 1500;

function onEvent(block: string): void {
  const [, name, data = "{}"] = /^event: (.*)\ndata: (.*)$/.exec(block) ?? [];
  if (name === "change") return revision.set(revision.value + 1);
  const status = JSON.parse(data) as { staleSince?: string; now: string };
  staleness.set(status.staleSince ? { cause: "hub", since: status.staleSince } : undefined);
  now.set(Date.parse(status.now));
}

// EventSource cannot send a token in a header, and one in the address would end up in logs.
async function listen(connection: AbortController, resumed: boolean): Promise<void> {
  const expectWord = (): number => setTimeout(() => connection.abort(), SILENCE_MS);
  let watchdog = expectWord();
  try {
    const { body } = await send("/events", { signal: connection.signal });
    if (resumed) revision.set(revision.value + 1);
    const reader = (body as ReadableStream<BufferSource>).pipeThrough(new TextDecoderStream()).getReader();
    let unfinished = "";
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      clearTimeout(watchdog);
      watchdog = expectWord();
      const blocks = (unfinished + chunk.value).split("\n\n");
      unfinished = blocks.pop() ?? "";
      blocks.forEach(onEvent);
    }
  } finally {
    clearTimeout(watchdog);
  }
}

/** Keeps a stream open while the page is in view. Browsers allow only six connections to a server, across all tabs. */
export function followFleet(): void {
  let current: AbortController | undefined;
  function connect(): void {
    const resumed = current !== undefined;
    current?.abort();
    const connection = (current = new AbortController());
    if (document.hidden || refusal.value) return;
    const again = (): void => void (connection === current && connect());
    listen(connection, resumed).then(
      () => setTimeout(again),
      () => {
        if (connection !== current) return;
        staleness.set({ cause: "server", since: staleness.value?.since ?? new Date(now.value).toISOString() });
        setTimeout(again, RETRY_MS);
      },
    );
  }
  document.addEventListener("visibilitychange", connect);
  token.subscribe(connect);
  refusal.subscribe(connect);
  connect();
}
