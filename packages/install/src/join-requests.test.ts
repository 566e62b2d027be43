import { expect, test } from "@jest/globals";
import { chooseApplication } from "./join-requests.js";

function outcome({ requests, joined = false, picked }) {
  const applications = Object.entries(requests).map(([name, type]) => ({
    agent: "agent",
    request: { metadata: { name }, spec: {}, status: { conditions: type === "Pending" ? [] : [{ type }] } },
  }));
  try {
    const choice = chooseApplication({ cluster: "edge", applications, joined, picked });
    return choice.request?.metadata.name ?? choice;
  } catch (error) {
    return error.code;
  }
}

test.each([
  { rule: "the only request is approved", requests: { a: "Pending" }, want: "a" },
  { rule: "a denied request is no rival", requests: { a: "Denied", b: "Pending" }, want: "b" },
  { rule: "a cluster has to ask first", requests: { a: "Denied" }, want: "missing" },
  { rule: "two requests need a pick", requests: { a: "Pending", b: "Pending" }, want: "REQUEST_DOUBTFUL" },
  { rule: "the pick is approved", requests: { a: "Pending", b: "Pending" }, picked: "b", want: "b" },
  { rule: "a repeat approves nothing", requests: { a: "Approved" }, want: "none" },
  { rule: "nor does it let a latecomer in", requests: { a: "Approved", b: "Pending" }, want: "REQUEST_DOUBTFUL" },
  {
    rule: "nor when the first request has been cleaned up",
    requests: { b: "Pending" },
    joined: true,
    want: "REQUEST_DOUBTFUL",
  },
  { rule: "a repeated pick ignores the others", requests: { a: "Approved", b: "Pending" }, picked: "a", want: "none" },
  {
    rule: "a joined cluster can be let in again by a pick",
    requests: { b: "Pending" },
    joined: true,
    picked: "b",
    want: "b",
  },
  { rule: "a joined cluster needs no request", requests: {}, joined: true, want: "none" },
  { rule: "a denied request cannot be picked", requests: { a: "Denied" }, picked: "a", want: "REQUEST_UNFIT" },
  { rule: "nor can an unknown one", requests: { a: "Pending" }, picked: "b", want: "REQUEST_UNFIT" },
])("$rule", (row) => {
  expect(outcome(row)).toBe(row.want);
});
