import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { ConfigMap } from "spokewise/api";
import { startTestFleet, type TestFleet } from "spokewise/testing";
import addon from "./addon.js";

let fleet: TestFleet;

// The first run on a machine installs Kubernetes, which can take minutes.
beforeAll(async () => {
  fleet = await startTestFleet({ spokes: ["edge"] });
}, 600_000);
afterAll(() => fleet?.stop());

test("the addon reaches a spoke, reports its health, and can be removed", async () => {
  const enabled = await fleet.enable(addon, { values: { greeting: "Welcome" } });
  await enabled.waitFor("Available");

  const namespace = (await enabled.get()).status?.namespace;
  const { data } = await fleet.spoke().client.get(ConfigMap, { namespace, name: addon.name });
  expect(data).toEqual({ message: "Welcome, edge!" });

  await enabled.disable();
  await enabled.waitFor("Disabled");
});
