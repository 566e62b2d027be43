import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { grantId, grantsFor } from "./grants.js";

const rule = (resource) => ({ apiGroups: [""], resources: [resource], verbs: ["get"] });
const permissions = [
  { rules: [rule("pods")], clusterWide: true },
  { rules: [rule("pods")], namespace: "shared" },
  { role: "a", namespace: "shared" },
  { role: "b", namespace: "shared" },
  { clusterRole: "a", namespace: "shared" },
];

test("no two installations or permissions share a name", () => {
  const name = fc.stringMatching(/^[ab](-[ab]){0,2}$/);
  const installations = fc.uniqueArray(fc.record({ addon: name, cluster: name }), { selector: JSON.stringify });
  const property = fc.property(installations, (all) => {
    const ids = all.flatMap((installation) => grantsFor(permissions, installation, "csr").map(grantId));
    expect(new Set(ids).size).toBe(all.length * 7);
  });
  fc.assert(property, { seed: 1 });
});

test("the rules of one namespace make one role, in the form that the server stores", () => {
  const declared = [
    { rules: [rule("pods")] },
    { rules: [{ ...rule("secrets"), resourceNames: [] }], namespace: "shop" },
  ];
  const [role, ...rest] = grantsFor(declared, { addon: "logs", cluster: "shop" }, "csr");
  expect(role.rules).toEqual([rule("pods"), rule("secrets")]);
  expect(rest.map(({ kind }) => kind)).toEqual(["RoleBinding"]);
});
