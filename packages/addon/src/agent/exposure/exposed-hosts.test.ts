import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { isDnsLabel } from "@spokewise/api";
import { hostsFor, labelFor } from "./hosts.js";
import { exposureName } from "./objects.js";

const namespace = "shop";

test.each([
  { given: { hosts: ["a.test"], autoName: "web", domain: ".apps.test" }, want: ["a.test", "web-shop.apps.test"] },
  { given: { hosts: [" A.Test.", "a.test"] }, want: ["a.test"] },
  { given: { hosts: ["bücher.test"] }, want: ["xn--bcher-kva.test"] },
  { given: { hosts: ["a.test"], autoName: "web" }, want: ["a.test"] },
])("$given gives $want", ({ given, want }) => {
  expect(hostsFor({ ...given, namespace })).toEqual(want);
});

test.each([
  "",
  "https://a.test",
  "a.test/x",
  "a.test:80",
  "*.a.test",
  "10.0.0.1",
  "a_b.test",
  "a..test",
  `${"a".repeat(64)}.test`,
  7,
])("%j is no host", (host) => expect(() => hostsFor({ hosts: [host], namespace })).toThrow(/is not a host name/));

test("having no host is explained", () => {
  expect(() => hostsFor({ namespace })).toThrow(/Pass `hosts` or `autoName`/);
  expect(() => hostsFor({ autoName: "web", namespace })).toThrow(/needs a domain/);
});

test("any text makes valid names, and texts that read alike make different ones", () => {
  const text = fc.oneof(fc.string({ unit: "binary", maxLength: 300 }), fc.stringMatching(/^[a-cA._+-]{0,120}$/));
  fc.assert(
    fc.property(text, (name) => {
      const alike = [name, `${name}-`, `${name}_`, `${name}+`];
      const labels = alike.map(labelFor);
      const services = alike.map((each) => exposureName({ kind: "Deployment", name: each }, 65_535));
      expect([...labels, ...services].filter((label) => !isDnsLabel(label))).toEqual([]);
      expect([new Set(labels).size, new Set(services).size]).toEqual([4, 4]);
    }),
    { seed: 1 },
  );
});
