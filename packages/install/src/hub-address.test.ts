import { expect, test } from "@jest/globals";
import { readHubAddress } from "./hub-address.js";

test.each([
  ["hub.example:6443", "https://hub.example:6443"],
  [" https://hub.example/k8s/c-1/ ", "https://hub.example/k8s/c-1"],
  ["https://127.0.0.1.example", "https://127.0.0.1.example"],
  ["https://[2001:db8::1]:6443", "https://[2001:db8::1]:6443"],
])("%s is read as %s", (text, want) => {
  expect(readHubAddress(text, {})).toBe(want);
});

test.each([
  "localhost:6443",
  "LOCALHOST.",
  "hub.localhost",
  "127.8.0.1",
  "127.1",
  "0.0.0.0:6443",
  "[::1]:6443",
  "[::ffff:127.0.0.1]",
])("%s is loopback, and has to be allowed", (text) => {
  expect(() => readHubAddress(text, {})).toThrow(expect.objectContaining({ code: "ADDRESS_LOOPBACK" }));
  expect(readHubAddress(text, { allowLoopback: true })).toBe(`https://${text}`);
});

test.each(["", "http://hub.example", "https://me:pw@hub.example", "https://hub.example?x=1", "hub example"])(
  "%j is no address",
  (text) => {
    expect(() => readHubAddress(text, {})).toThrow(expect.objectContaining({ code: "ADDRESS_INVALID" }));
  },
);
