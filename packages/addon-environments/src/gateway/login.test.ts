import { expect, test } from "@jest/globals";
import { parseLogin } from "./login.js";

test.each([
  ["lab", { environment: "lab" }],
  ["lab-7_r1", { environment: "lab-7", node: "r1" }],
  ["admin_lab", { environment: "admin", node: "lab" }],
])("%s is read", (name, login) => expect(parseLogin(name)).toEqual(login));

test.each([
  "",
  "_",
  "lab_",
  "_r1",
  "lab__r1",
  "a_b_c",
  "lab_--admin",
  "-lab",
  "../lab",
  "lab_a/b",
  "Lab",
  "lab r1",
  "lab\n",
  "läb",
  "a".repeat(64),
])("%j is refused", (name) => expect(parseLogin(name)).toBeUndefined());
