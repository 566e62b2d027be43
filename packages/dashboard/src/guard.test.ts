import { expect, test } from "@jest/globals";
import { checkProvenance } from "./guard.js";

const local = { local: true };
const proxied = { local: false, behindProxy: true };

test.each([
  { rule: "a loopback address", headers: { host: "127.0.0.1:8080" }, mode: local },
  { rule: "a forwarded port", headers: { host: "localhost:9000", origin: "http://localhost:9000" }, mode: local },
  { rule: "IPv6 loopback", headers: { host: "[::1]:8080", origin: "http://[::1]:8080" }, mode: local },
  { rule: "a name rebound to loopback", headers: { host: "other.test:8080" }, mode: local, want: "HOST_REFUSED" },
  {
    rule: "a name that starts like loopback",
    headers: { host: "127.0.0.1.other.test" },
    mode: local,
    want: "HOST_REFUSED",
  },
  {
    rule: "a forwarding header with no proxy",
    headers: { host: "other.test", "x-forwarded-host": "localhost" },
    mode: local,
    want: "HOST_REFUSED",
  },
  { rule: "no host", headers: {}, mode: local, want: "HOST_REFUSED" },
  {
    rule: "a page on another port",
    headers: { host: "localhost:8080", origin: "http://localhost:3000" },
    mode: local,
    want: "ORIGIN_REFUSED",
  },
  {
    rule: "a sandboxed page",
    headers: { host: "localhost:8080", origin: "null" },
    mode: local,
    want: "ORIGIN_REFUSED",
  },
  {
    rule: "our own page through a proxy",
    headers: { host: "pod:8080", "x-forwarded-host": "fleet.test:443", origin: "https://fleet.test" },
    mode: proxied,
  },
  {
    rule: "another site through it",
    headers: { host: "fleet.test", origin: "https://other.test" },
    mode: proxied,
    want: "ORIGIN_REFUSED",
  },
])("$rule: $want", ({ headers, mode, want }) => {
  const check = expect(() => checkProvenance(headers, mode));
  if (want) check.toThrow(expect.objectContaining({ code: want }));
  else check.not.toThrow();
});
