import { expect, test } from "@jest/globals";
import { ConfigMap, Secret } from "@spokewise/api";
import { KubeApiError } from "@spokewise/kube";
import { createOnce } from "./driver.js";

/** Creates an object where the answers are 409s with these reasons, and then success. Gives how often it asked. */
async function attempts(kind, reasons) {
  let asked = 0;
  const client = {
    find: async () => undefined,
    async request() {
      const reason = reasons[asked++];
      if (reason) throw new KubeApiError("POST", 409, { reason, message: "the quota has been modified" });
    },
  };
  await createOnce({ client }, kind, { kind: kind.kind, metadata: { namespace: "lab", name: "x" } });
  return asked;
}

test.each([ConfigMap, Secret])("a $kind is created again after a conflict, but not if it exists", async (kind) => {
  expect([await attempts(kind, ["AlreadyExists"]), await attempts(kind, ["Conflict"])]).toEqual([1, 2]);
});

test("a conflict that lasts fails the deploy, which is retried", async () => {
  const failure = { code: "MANIFEST_REFUSED", terminal: false };
  await expect(attempts(ConfigMap, Array(9).fill("Conflict"))).rejects.toMatchObject(failure);
});
