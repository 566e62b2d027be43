// Signing requests, as evidence of why a cluster or an addon's agent has no certificate.
import { ADDON_NAME_LABEL, CertificateSigningRequest, CLUSTER_NAME_LABEL, describe } from "@spokewise/api";
import { age } from "../model/states.js";
import type { Inquiry } from "./inquiry.js";
import type { Reading } from "./reader.js";

export interface SigningRequest {
  name: string;
  signer: string;
  stage: "pending" | "refused" | "unsigned" | "issued";
  evidence: string;
}

function summarize(request: CertificateSigningRequest, now: number): SigningRequest {
  const { metadata, spec, status: { conditions = [], certificate } = {} } = request;
  const refusal = conditions.find(({ type }) => type === "Denied" || type === "Failed");
  const approved = conditions.some(({ type }) => type === "Approved");
  const [stage, words]: [SigningRequest["stage"], string] = refusal
    ? ["refused", `is ${refusal.type}: ${refusal.message || refusal.reason || "no reason given"}`]
    : certificate
      ? ["issued", "is signed"]
      : approved
        ? ["unsigned", `is approved, and waits for the signer ${spec.signerName}`]
        : ["pending", "is pending"];
  const made = `made ${age(metadata.creationTimestamp ?? "", now)} ago by "${spec.username}"`;
  return { name: metadata.name, signer: spec.signerName, stage, evidence: `${describe(request)}, ${made}, ${words}` };
}

/** The requests of an addon on the cluster, or else the cluster's own. The newest is first. */
export async function signingRequests(
  { reader, cluster, now }: Inquiry,
  addon?: string,
): Promise<Reading<SigningRequest[]>> {
  const ofAddon = addon === undefined ? { operator: "DoesNotExist" } : { operator: "In", values: [addon] };
  const { value, refusal } = await reader.list(CertificateSigningRequest, {
    labelSelector: {
      matchLabels: { [CLUSTER_NAME_LABEL]: cluster },
      matchExpressions: [{ key: ADDON_NAME_LABEL, ...ofAddon }],
    },
  });
  if (!value) return { refusal };
  const madeAt = ({ metadata }: CertificateSigningRequest): number => Date.parse(metadata.creationTimestamp ?? "");
  return { value: value.sort((a, b) => madeAt(b) - madeAt(a)).map((request) => summarize(request, now)) };
}
