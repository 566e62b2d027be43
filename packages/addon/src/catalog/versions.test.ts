import { expect, test } from "@jest/globals";
import { withRelease } from "./versions.js";

test.each([
  { rule: "an upgrade removes older versions", ran: ["1.9.0", "1.10.0"], listed: ["1.10.0"] },
  { rule: "so does one across a major version", ran: ["v1", "2.0"], listed: ["2.0"] },
  { rule: "an old replica keeps a newer version", ran: ["1.9.0", "1.10.0", "1.9.0"], listed: ["1.9.0", "1.10.0"] },
  { rule: "even if it never ran before", ran: ["2.0.0", "2.0.0-rc.1"], listed: ["2.0.0-rc.1", "2.0.0"] },
  { rule: "going forward again tidies up", ran: ["3.0.0", "2.0.0", "1.0.0", "2.0.0"], listed: ["2.0.0", "3.0.0"] },
  { rule: "a new commit replaces the last", ran: ["f00ba4", "0ddba1"], listed: ["0ddba1"] },
  { rule: "a replaced commit is an old one", ran: ["f00ba4", "0ddba1", "f00ba4"], listed: ["f00ba4", "0ddba1"] },
  { rule: "builds go by their turn", ran: ["1.0.0+b", "1.0.0+a", "1.0.0+b"], listed: ["1.0.0+b", "1.0.0+a"] },
  { rule: "having no version is one version", ran: ["", ""], listed: [""] },
])("$rule", ({ ran, listed }) => {
  const spec = ran.reduce((before, version) => withRelease(before, { version }), undefined);
  expect(spec.releases.map(({ version }) => version)).toEqual(listed);
  expect(spec.running).toBe(ran.at(-1));
});
