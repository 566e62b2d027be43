// What every explanation is made of: links that are checked in order, up to the first that is broken.
import { shellWord, type Condition } from "@spokewise/api";
import { firstFew } from "@spokewise/api/wording";
import { age } from "../model/states.js";
import type { Explanation } from "../model/views.js";

export interface Fault {
  status: "broken";
  summary: string;
  evidence: string[];
  remedy: string;
  /** It only holds a change back, so it does not account for a subject that has failed. */
  holds?: boolean;
  /** The next step is the addon's manager's. */
  awaitsManager?: boolean;
}

export type Finding = Fault | { status: "ok" | "unknown"; detail: string };

/** A check that gives nothing does not apply to this subject. */
export type Link = [name: string, check: () => Finding | undefined | Promise<Finding | undefined>];

export type Findings = [name: string, finding: Finding][];

const MAX_EVIDENCE = 10;

export const ok = (detail: string): Finding => ({ status: "ok", detail });
export const unknown = (detail: string): Finding => ({ status: "unknown", detail });

export function broken(summary: string, evidence: readonly (string | undefined | false)[], remedy: string): Fault {
  const lines = [...new Set(evidence.filter((line): line is string => Boolean(line)))];
  return { status: "broken", summary, evidence: firstFew(lines, MAX_EVIDENCE), remedy };
}

export const holding = (fault: Fault): Fault => ({ ...fault, holds: true });
export const awaitingManager = (fault: Fault): Fault => ({ ...fault, awaitsManager: true });

/** With `failing`, a link that only holds a change back is noted and passed, since the fault lies further on. */
export async function follow(links: readonly Link[], failing = false): Promise<Findings> {
  const findings: Findings = [];
  for (const [name, check] of links) {
    const found = await check();
    if (!found) continue;
    const finding = found.status === "broken" && found.holds && failing ? unknown(found.summary) : found;
    findings.push([name, finding]);
    if (finding.status === "broken") break;
  }
  return findings;
}

export function explanationOf(findings: Findings): Explanation {
  const links = findings.map(([name, finding]) => ({
    name,
    status: finding.status,
    detail: finding.status === "broken" ? finding.summary : finding.detail,
  }));
  const [link = "", last] = findings.at(-1) ?? [];
  if (last?.status !== "broken") return { links };
  return { links, cause: { link, summary: last.summary, evidence: last.evidence, remedy: last.remedy } };
}

/** A condition as a line of evidence. */
export const cite = (condition: Condition | undefined, now: number): string | undefined =>
  condition &&
  `${condition.type}=${condition.status} for ${age(condition.lastTransitionTime, now)} (${condition.reason})` +
    (condition.message ? `: ${condition.message}` : "");

/** A command to copy, between backticks. Clusters choose some of the names in it, so each stays one word. */
export function command(parts: TemplateStringsArray, ...words: string[]): string {
  const safe = words.map((word) => (/^-|[`\p{Cc}]/u.test(word) ? "NAME" : shellWord(word)));
  return `\`${String.raw({ raw: parts }, ...safe)}\``;
}
