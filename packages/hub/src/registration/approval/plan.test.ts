import { expect, test } from "@jest/globals";
import {
  ACCEPTED_REQUEST_ANNOTATION,
  AUTO_ACCEPTED_ANNOTATION,
  CLUSTER_ACCEPTED,
  CLUSTER_JOINED,
  CLUSTER_NAME_LABEL,
} from "@spokewise/api";
import { decide } from "./plan.js";

const cluster = ({ accepted = false, conditions = {}, ...metadata } = {}) => ({
  metadata: { name: "shop", ...metadata },
  spec: { hubAcceptsClient: accepted },
  status: { conditions: Object.entries(conditions).map(([type, status]) => ({ type, status })) },
});
const request = { metadata: { uid: "this" }, spec: { username: "token-7", groups: ["installers"] } };
const member = cluster({ accepted: true, conditions: { [CLUSTER_ACCEPTED]: "True", [CLUSTER_JOINED]: "True" } });
const givenTo = (uid, accepted = true) => cluster({ accepted, annotations: { [ACCEPTED_REQUEST_ANNOTATION]: uid } });

test.each([
  ["an accepted cluster renews", { renewal: true, cluster: member }, "approve"],
  ["a cluster that is no longer accepted does not", { renewal: true, cluster: { ...member, spec: {} } }, "leave"],
  ["a listed group's new cluster is accepted", {}, "accept"],
  ["so is a listed user's", { autoAccept: ["token-7"] }, "accept"],
  ["a name that only starts like a listed one is not", { autoAccept: ["token"] }, "leave"],
  [
    "a cluster that an administrator made in advance gets its first agent",
    { cluster: cluster({ accepted: true }) },
    "accept",
  ],
  ["the name of a cluster that has joined is never handed out", { cluster: member }, "leave"],
  [
    "nor one for which another request was approved",
    { siblings: [{ status: { conditions: [{ type: "Approved" }] } }] },
    "leave",
  ],
  ["nor one that was given to another request", { cluster: givenTo("other") }, "leave"],
  ["a hub that stopped halfway finishes", { cluster: givenTo("this") }, "approve"],
  ["unless an administrator has said no since", { cluster: givenTo("this", false) }, "leave"],
  [
    "a cluster that was turned away stays so",
    { cluster: cluster({ conditions: { [CLUSTER_ACCEPTED]: "False" } }) },
    "leave",
  ],
  [
    "also after a stock hub accepted it",
    { cluster: cluster({ annotations: { [AUTO_ACCEPTED_ANNOTATION]: "x" } }) },
    "leave",
  ],
  ["a cluster that is being deleted is left", { cluster: cluster({ deletionTimestamp: "x" }) }, "leave"],
  ["an existing namespace is not handed out", { namespace: { metadata: {} } }, "leave"],
  [
    "unless it is labelled for the cluster",
    { namespace: { metadata: { labels: { [CLUSTER_NAME_LABEL]: "shop" } } } },
    "accept",
  ],
])("%s", (_, given, want) => {
  expect(
    decide({ request, renewal: false, cluster: cluster(), siblings: [], autoAccept: ["installers"], ...given }),
  ).toBe(want);
});
