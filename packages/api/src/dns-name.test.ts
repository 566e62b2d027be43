import { expect, test } from "@jest/globals";
import { isDnsLabel, isDnsSubdomain } from "./dns-name.js";

test.each([
  { rule: "letters, digits and inner dashes are fine", name: "7-edge", label: true, subdomain: true },
  { rule: "only a subdomain has dots", name: "a.b", label: false, subdomain: true },
  { rule: "a label has up to 63 characters", name: "a".repeat(63), label: true, subdomain: true },
  { rule: "64 are too many for a label", name: "a".repeat(64), label: false, subdomain: true },
  { rule: "254 are too many for a subdomain", name: "a".repeat(254), label: false, subdomain: false },
  ...["", "Edge", "-a", "a-", "a..b", "a_b", "a\n"].map((name) => ({
    rule: `${JSON.stringify(name)} is neither`,
    name,
    label: false,
    subdomain: false,
  })),
])("$rule", ({ name, label, subdomain }) => {
  expect([isDnsLabel(name), isDnsSubdomain(name)]).toEqual([label, subdomain]);
});
