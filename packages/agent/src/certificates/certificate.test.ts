import { expect, test } from "@jest/globals";
import { createAuthority, generateKey, issueCertificate } from "@spokewise/kube/certificates";
import { readCertificate } from "./certificate.js";

const now = Date.parse("2026-01-01T00:00:00Z");
const subject = { commonName: "edge, north", organizations: ["b", "a"], organizationalUnits: ["unit"] };
const authority = await createAuthority({ commonName: "ca", lifetimeSeconds: 1e9, now });
const issue = (lifetimeSeconds) =>
  issueCertificate(authority, { ...subject, usages: ["client"], lifetimeSeconds, now });

test.each([
  ["groups are a set", {}, { organizations: ["a", "b", "a"] }, true],
  ["another user", {}, { commonName: "edge" }, false],
  ["a group too few", {}, { organizations: ["a", "b", "c"] }, false],
  ["a group too many", {}, { organizations: ["a"] }, false],
  ["another unit", {}, { organizationalUnits: [] }, false],
  ["another key", { keyPem: generateKey() }, {}, false],
  ["an empty file", { certPem: "" }, {}, false],
])("%s", async (_, pair, wanted, usable) => {
  expect(readCertificate({ ...(await issue(3600)), ...pair }, { ...subject, ...wanted }) !== undefined).toBe(usable);
});

test.each([10, 600, 365 * 86_400])(
  "a backdated certificate for %d s is renewed with a fifth to a quarter left",
  async (seconds) => {
    const { notAfter, renewAt } = readCertificate(await issue(seconds), subject, now);
    expect(notAfter).toBe(now + seconds * 1000);
    expect(notAfter - renewAt).toBeGreaterThanOrEqual(seconds * 200);
    expect(notAfter - renewAt).toBeLessThanOrEqual(seconds * 250);
  },
);
