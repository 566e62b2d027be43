import { once } from "node:events";
import { performServerHandshake } from "node:http2";
import { connect, createServer } from "node:net";
import { text } from "node:stream/consumers";
import { afterEach, beforeEach, expect, test } from "@jest/globals";
import { createLogger, systemClock } from "@spokewise/kube";
import { LINK_OPTIONS, MAX_STREAMS } from "../link.js";
import { cut, ignore } from "../pipes.js";
import { Links } from "./links.js";

let links, server, skippedMs;

/** An agent that echoes each stream, and gives its name in the answer's headers. */
async function linkAgent(name = "agent") {
  const far = connect(server.address().port, "127.0.0.1").on("error", ignore);
  const [[near]] = await Promise.all([once(server, "connection"), once(far, "connect")]);
  links.add("edge", near);
  const session = performServerHandshake(far, LINK_OPTIONS).on("error", ignore);
  return session.on("stream", (stream) => {
    stream.on("error", ignore).respond({ ":status": 200, name });
    stream.pipe(stream);
  });
}

/** Opens streams until there are `most`, or the link refuses. */
async function fill(link, most) {
  const streams = [];
  try {
    while (streams.length < most) streams.push(link.open({ ":method": "POST" }, false).on("error", ignore));
  } catch (error) {
    expect(error).toMatchObject({ status: 429 });
  }
  await Promise.all(streams.map((stream) => once(stream, "response")));
  return streams;
}

beforeEach(async () => {
  skippedMs = 0;
  const clock = { ...systemClock, now: () => Date.now() + skippedMs };
  links = new Links({ logger: createLogger("silent"), clock }, { pingMs: 60_000, patienceMs: 10_000 });
  await once((server = createServer()).listen(0, "127.0.0.1"), "listening");
});
afterEach(() => {
  links.sever("edge", new Error("the test has ended"));
  server.close();
});

test("a full link refuses a stream, and has room again when one ends", async () => {
  await linkAgent();
  const link = await links.to("edge");
  const streams = await fill(link, Infinity);
  expect(streams).toHaveLength(MAX_STREAMS);
  await once(streams[0].end().resume(), "close");
  expect(await fill(link, Infinity)).toHaveLength(1);
});

test("a caller who abandons streams by the thousand does not break the link for others", async () => {
  await linkAgent();
  const link = await links.to("edge");
  const [bystander] = await fill(link, 1);
  for (let round = 0; round < 5; round++) {
    const streams = await fill(link, 600);
    await Promise.all(streams.map((stream) => new Promise((resolve) => cut(stream.once("close", resolve)))));
  }
  expect(await text(bystander.end("still here"))).toBe("still here");
  skippedMs = 60_000;
  expect(await fill(link, 600)).toHaveLength(600);
});

test("a request waits for an agent, goes to the newest, and falls back to the one before", async () => {
  const nameOn = async (link) => (await once(link.open({}, true).on("error", ignore).resume(), "response"))[0].name;
  const waiting = links.to("edge");
  await linkAgent("old");
  expect(await nameOn(await waiting)).toBe("old");
  const successor = await linkAgent("new");
  const link = await links.to("edge");
  expect(await nameOn(link)).toBe("new");
  successor.close();
  await once(link.session, "goaway");
  expect(await nameOn(await links.to("edge"))).toBe("old");
});
