import { expect, test } from "@jest/globals";
import { SpokewiseError } from "@spokewise/api";
import { manualClock } from "../../test/manual-clock.js";
import { whenAborted } from "../abort.js";
import { pause } from "../clock.js";
import { createLogger } from "../logger.js";
import { Supervisor } from "./supervisor.js";

function supervise(...components) {
  const clock = manualClock();
  return { clock, supervisor: new Supervisor({ logger: createLogger("silent"), clock }).run(...components) };
}

const steady = (log = []) => ({
  name: "steady",
  async run({ ready, signal, clock }) {
    log.push("started");
    ready();
    await whenAborted(signal);
    await pause(clock, 100);
    log.push("drained");
  },
});

test("a failing component restarts with back-off, and the others go on", async () => {
  const [log, starts] = [[], []];
  const flaky = {
    name: "flaky",
    async run({ ready, signal, clock }) {
      if (starts.push(clock.now()) < 4) throw new Error("not yet");
      ready();
      await whenAborted(signal);
    },
  };
  const { clock, supervisor } = supervise(steady(log), flaky);
  await clock.advance();
  expect(supervisor.unready).toEqual(["flaky"]);
  await clock.advance(10_000);
  await supervisor.whenReady();
  expect(starts[3] - starts[2]).toBeGreaterThan(starts[2] - starts[1]);
  expect(log).toEqual(["started"]);
});

test("stop waits until components have drained", async () => {
  const log = [];
  const { clock, supervisor } = supervise(steady(log));
  const stopped = supervisor.stop().then(() => log.push("stopped"));
  await clock.advance(100);
  await stopped;
  expect(log).toEqual(["started", "drained", "stopped"]);
});

test("a terminal error stops everything and is what wait and whenReady report", async () => {
  const error = new SpokewiseError("HOPELESS", "no use retrying", { terminal: true });
  const { clock, supervisor } = supervise(steady(), { name: "hopeless", run: () => Promise.reject(error) });
  const outcomes = Promise.allSettled([supervisor.wait(), supervisor.whenReady()]);
  await clock.advance(100);
  expect((await outcomes).map(({ reason }) => reason)).toEqual([error, error]);
});
