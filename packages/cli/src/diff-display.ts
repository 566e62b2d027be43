import { count, sample } from "@spokewise/api/wording";
import type { AddonDiff, ObjectChange, OutcomeGroup } from "@spokewise/fleet/diff/index";
import { paint, printable, type Style } from "./terminal.js";

const NAMED = 10;
const STYLES: Record<string, Style> = { "+": "green", "-": "red" };

function clustersOf({ clusters, namesDiffer }: OutcomeGroup): string {
  const shown = namesDiffer ? ` (shown for ${clusters[0]}; each has its own name)` : "";
  return `${count(clusters.length, "cluster")}: ${sample(clusters, NAMED)}${shown}`;
}

function linesOf({ subject, action, hunks }: ObjectChange): string[] {
  const name = printable(subject.replaceAll("\n", " "));
  const styled = (line: string): string => {
    const style = STYLES[line.charAt(0)];
    return style ? paint(style, printable(line)) : printable(line);
  };
  return [
    paint("bold", `--- ${action === "add" ? "(none)" : name}`),
    paint("bold", `+++ ${action === "remove" ? "(none)" : name}`),
    ...hunks.flatMap(({ range, lines }) => [paint("cyan", range), ...lines.map(styled)]),
  ];
}

/** `diff` is empty if nothing would change. The `remarks` are errors and totals, for standard error. */
export function formatDiff(addons: readonly AddonDiff[]): { diff: string; remarks: string[] } {
  const [sections, remarks]: [string[], string[]] = [[], []];
  for (const { addon, groups, unchanged } of addons) {
    let [changing, total] = [0, unchanged];
    for (const group of groups) {
      const heading = `${addon} on ${clustersOf(group)}`;
      total += group.clusters.length;
      if (group.problem !== undefined) remarks.push(`error: cannot render ${heading}: ${group.problem}`);
      else {
        changing += group.clusters.length;
        sections.push([paint("yellow", `# ${heading}`), ...group.changes.flatMap(linesOf), ""].join("\n"));
      }
    }
    if (total > 0) remarks.push(`${addon}: ${changing} of ${count(total, "cluster")} would change.`);
  }
  return { diff: sections.join("\n"), remarks };
}
