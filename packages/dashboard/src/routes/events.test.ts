import { PassThrough } from "node:stream";
import { expect, test } from "@jest/globals";
import { eventually } from "@spokewise/sandbox";
import { eventWriter } from "./events.js";

test("a reader that stops reading costs no memory, and gets the latest when it resumes", async () => {
  const stream = new PassThrough({ highWaterMark: 1024 });
  const write = eventWriter(stream);
  for (let count = 1; count <= 100_000; count++) write("status", { count });
  expect(stream.writableLength + stream.readableLength).toBeLessThan(4096);
  let text = "";
  stream.on("data", (chunk) => (text += chunk));
  await eventually(() => expect(text).toMatch(/event: status\ndata: \{"count":100000\}\n\n$/));
});
