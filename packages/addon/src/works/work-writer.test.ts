import { expect, test } from "@jest/globals";
import { manualClock } from "../../../kube/test/manual-clock.js";
import { WorkWriter } from "./work-writer.js";

const work = { metadata: { namespace: "edge", name: "a" }, spec: {} };

test.each([
  { outcome: "is answered", settle: ({ resolve }) => resolve(work), agoMs: 1000 },
  { outcome: "fails", settle: ({ reject }) => reject(new Error("refused")), agoMs: Infinity },
])("works count as going out until a slow write $outcome", async ({ settle, agoMs }) => {
  const clock = manualClock();
  let request;
  const create = () => new Promise((resolve, reject) => (request = { resolve, reject }));
  const writer = new WorkWriter({ clock, client: { create } }, new Map());
  const written = Promise.allSettled([writer.write(work)]);
  await clock.advance(5000);
  expect(writer.lastWriteAt).toBe(clock.now());

  settle(request);
  await written;
  await clock.advance(1000);
  expect(clock.now() - writer.lastWriteAt).toBe(agoMs);
});
