import { expect, test } from "@jest/globals";
import { ConfigMap, Deployment } from "spokewise/api";
import { render } from "spokewise/testing";
import addon from "./addon.js";

test("each cluster is greeted by its name", async () => {
  const rendered = await render(addon, { cluster: "edge-7" });
  expect(rendered.get(ConfigMap).data).toEqual({ message: "Hello, edge-7!" });
});

test("values set the number of replicas", async () => {
  const rendered = await render(addon, { values: { replicas: 3 } });
  expect(rendered.get(Deployment).spec?.replicas).toBe(3);
});

test("a bad value is refused by its name", async () => {
  await expect(render(addon, { values: { replicas: 0 } })).rejects.toThrow("The value replicas");
});
