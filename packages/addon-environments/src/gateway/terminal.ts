// The user's end of one session: an SSH channel, with or without a terminal.
import type { Socket } from "node:net";
import type { EventEmitter } from "node:stream";
import type { ServerChannel } from "ssh2";
import { rekeying } from "./internals.js";

const KEY = { interrupt: 3, endOfFile: 4, backspace: 8, newline: 10, enter: 13, escape: 27, delete: 127 };
const LONGEST_LINE = 63;
/** What one session adds to the socket's queue before it looks for room again. */
const PIECE = 32 * 1024;

/** Messages can hold a cluster's words, whose control characters must not steer the user's terminal. */
const printable = (text: string): string => text.replace(/(?!\n)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "\uFFFD");

export class Terminal {
  #written = Promise.resolve();
  #afterEnter = false;

  /** `signal` aborts when the channel has closed. `touch` is told of all traffic. */
  constructor(
    readonly channel: ServerChannel,
    readonly tty: boolean,
    private readonly surroundings: { socket: Socket; signal: AbortSignal; touch: () => void },
  ) {}

  /** Resolves when there is room for more. */
  write(output: "stdout" | "stderr", data: Buffer | string): Promise<void> {
    const bytes = typeof data === "string" ? Buffer.from(data) : data;
    // ssh2 resumes only one of two stalled outputs, and then sends its last stalled chunk again when the other stalls.
    // So there is one write at a time, after which that chunk is forgotten.
    return (this.#written = this.#written.then(async () => {
      for (let at = 0; at < bytes.length && !this.surroundings.signal.aborted; at += PIECE)
        await this.#send(output, bytes.subarray(at, at + PIECE));
    }));
  }

  async #send(output: "stdout" | "stderr", piece: Buffer): Promise<void> {
    const { channel } = this;
    const { socket, touch } = this.surroundings;
    await this.#wait((done) => void (output === "stdout" ? channel : channel.stderr).write(piece, done));
    Object.assign(channel, { _chunk: undefined, _chunkcb: undefined, _chunkErr: undefined, _chunkcbErr: undefined });
    touch();
    // ssh2 heeds only the client's window, which can be far larger than what the client reads.
    const client = rekeying(channel);
    if (client) await this.#event(client, "handshake");
    if (socket.writableNeedDrain) await this.#event(socket, "drain");
  }

  /** The gateway's own words. */
  say(text: string, output: "stdout" | "stderr" = "stderr"): Promise<void> {
    return this.write(output, printable(text).replaceAll("\n", this.tty ? "\r\n" : "\n"));
  }

  end(status: number): void {
    this.channel.exit(status);
    this.channel.end();
  }

  /** Undefined at the end of the input. What follows the line stays in the channel, for the shell. */
  async readLine(): Promise<string | undefined> {
    let [line, escaped] = ["", false];
    const echo = (text: string): Promise<void> | undefined => (this.tty ? this.write("stdout", text) : undefined);
    for (;;) {
      const byte = await this.#readByte();
      if (byte === undefined) return line || undefined;
      if (byte === KEY.interrupt || byte === KEY.endOfFile) return undefined;
      const afterEnter = this.#afterEnter;
      this.#afterEnter = byte === KEY.enter;
      const character = String.fromCharCode(byte);
      if (byte === KEY.newline && afterEnter) continue;
      if (byte === KEY.enter || byte === KEY.newline) {
        await echo("\r\n");
        return line;
      }
      // An arrow key, say, is an escape and then letters.
      if (escaped || byte === KEY.escape) escaped = byte === KEY.escape || /[[O\d;]/.test(character);
      else if ((byte === KEY.backspace || byte === KEY.delete) && line) {
        line = line.slice(0, -1);
        await echo("\b \b");
      } else if (/[ -~]/.test(character) && line.length < LONGEST_LINE) {
        line += character;
        await echo(character);
      }
    }
  }

  async #readByte(): Promise<number | undefined> {
    const { channel } = this;
    const { signal, touch } = this.surroundings;
    while (!signal.aborted && !channel.readableEnded) {
      const chunk = channel.read(1) as Buffer | null;
      if (chunk) {
        touch();
        return chunk[0];
      }
      await this.#event(channel, "readable", "end");
    }
    return undefined;
  }

  #event(emitter: EventEmitter, ...names: string[]): Promise<void> {
    return this.#wait((done) => {
      for (const name of names) emitter.on(name, done);
      return () => names.forEach((name) => emitter.off(name, done));
    });
  }

  /** A closed channel calls nobody back. `start` may give a function that cleans up. */
  #wait(start: (done: () => void) => (() => void) | undefined): Promise<void> {
    const { signal } = this.surroundings;
    if (signal.aborted) return Promise.resolve();
    let done = (): void => {};
    const waiting = new Promise<void>((resolve) => (done = () => resolve()));
    signal.addEventListener("abort", done);
    const cleanUp = start(done);
    return waiting.finally(() => {
      signal.removeEventListener("abort", done);
      cleanUp?.();
    });
  }
}
