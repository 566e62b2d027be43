import { X509Certificate } from "node:crypto";
import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { bundleOf, fromSecretData, planRenewal, renew, toSecretData, type Credentials } from "./credentials.js";

const DAY = 86_400_000;
const START = Date.parse("2030-01-01T00:00:00Z");
const on = (day: number, host = "127.0.0.1") => ({ host, lifetimeMs: 100 * DAY, now: START + day * DAY });
const first = await renew("create", undefined, on(0));
const announced = await renew("announce", first, on(50));

function trusts(bundle: string, { serving }: Credentials, now: number): boolean {
  const leaf = new X509Certificate(serving.certPem);
  const valid = ({ validTo }: X509Certificate) => now < Date.parse(validTo);
  const authorities = bundle.split(/(?=-----BEGIN)/).map((pem) => new X509Certificate(pem));
  return valid(leaf) && authorities.some((authority) => valid(authority) && leaf.verify(authority.publicKey));
}

test.each([
  { rule: "nothing yet", from: undefined, day: 0, want: "create" },
  { rule: "a young certificate", from: first, day: 49, want: START + 50 * DAY },
  { rule: "half of its life", from: first, day: 50, want: "announce" },
  { rule: "a new CA that must wait", from: announced, day: 74, want: START + 75 * DAY },
  { rule: "a new CA whose time has come", from: announced, day: 75, want: "switch" },
  { rule: "one that the CRDs lack", from: announced, day: 75, trusted: false, want: START + 100 * DAY },
  { rule: "one that cannot wait any longer", from: announced, day: 100, trusted: false, want: "switch" },
  { rule: "a hub that was off until all expired", from: announced, day: 150, want: "create" },
  { rule: "another name", from: first, day: 1, host: "hub.example.test", want: "add-host" },
])("$rule: $want", ({ from, day, host, trusted = true, want }) => {
  expect(planRenewal(from, on(day, host), trusted)).toBe(want);
});

test("replicas with different names share one certificate, also after a renewal", async () => {
  const both = await renew("add-host", announced, on(51, "2001:db8::1"));
  const renewed = await renew("switch", both, on(75));
  expect(bundleOf(renewed)).toBe(bundleOf(announced));
  for (const host of ["127.0.0.1", "2001:db8::1"])
    expect(planRenewal(renewed, on(76, host), true)).toBe(START + 100 * DAY);
});

test("a Secret that was damaged reads as empty", () => {
  const data = toSecretData(announced);
  expect(fromSecretData(data)).toEqual(announced);
  for (const damage of [
    { "tls.key": data["ca.key"]! },
    { "tls.crt": "AAAA" },
    { "ca.crt": data["next-ca.crt"]!, "ca.key": data["next-ca.key"]! },
  ]) {
    expect(fromSecretData({ ...data, ...damage })).toBeUndefined();
  }
});

test("at whatever times the hub looks, the certificate is trusted by the bundles before and after each step", async () => {
  let switches = 0;
  const property = fc.asyncProperty(
    fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 30, maxLength: 40 }),
    async (gaps) => {
      let [credentials, day] = [first, 0];
      for (const gap of gaps) {
        const needs = on((day += gap));
        const step = planRenewal(credentials, needs, true);
        const next =
          typeof step === "string" ? fromSecretData(toSecretData(await renew(step, credentials, needs)))! : credentials;
        if (step === "switch") switches++;
        for (const bundle of [credentials, next].map(bundleOf)) {
          expect([trusts(bundle, credentials, needs.now), trusts(bundle, next, needs.now)]).toEqual([true, true]);
        }
        credentials = next;
      }
    },
  );
  await fc.assert(property, { seed: 6, numRuns: 6 });
  expect(switches).toBeGreaterThan(10);
});
