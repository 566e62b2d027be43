import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "@jest/globals";
import { RequestLimiter } from "./request-limiter.js";

async function admitted(limiter) {
  let finish;
  const finished = new Promise((resolve) => (finish = resolve));
  let started = 0;
  const requests = Array.from({ length: 20 }, () => limiter.run(() => (started++, finished)));
  await nextTurn();
  const atOnce = started;
  finish();
  await Promise.all(requests);
  return atOnce;
}

test.each([
  { rule: "it starts at its bound", overloads: 0, answers: 0, want: 8 },
  { rule: "each overload halves it", overloads: 2, answers: 0, want: 2 },
  { rule: "one request always gets through", overloads: 50, answers: 0, want: 1 },
  { rule: "answers bring it back, but no further", overloads: 2, answers: 500, want: 8 },
])("$rule", async ({ overloads, answers, want }) => {
  const limiter = new RequestLimiter(8);
  for (let count = 0; count < overloads; count++) limiter.overloaded();
  for (let count = 0; count < answers; count++) limiter.answered();
  expect(await admitted(limiter)).toBe(want);
});
