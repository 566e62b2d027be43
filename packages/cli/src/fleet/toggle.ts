import { SpokewiseError } from "@spokewise/api";
import { disableAddon, enableAddon } from "@spokewise/fleet/actions/enable";
import { Settling, type Straggler } from "@spokewise/fleet/actions/settling";
import type { FleetModel, Outcome } from "@spokewise/fleet/model/index";
import type { ConnectionFlags } from "../hub-command.js";
import { formatTable, printable, shellWord } from "../terminal.js";
import { formatData, type DataFormat } from "./display.js";
import { labelled, noClusters, withFleet } from "./session.js";

export interface ToggleFlags extends ConnectionFlags {
  cluster?: string[];
  selector?: string;
  all?: boolean;
  set?: string[];
  example?: string;
  force?: boolean;
  dryRun?: boolean;
  wait?: boolean;
  timeout: number;
  output?: DataFormat;
}

type Verb = "enable" | "disable";

const SHOWN_STRAGGLERS = 10;

function report(addon: string, outcomes: readonly Outcome[], { output, dryRun }: ToggleFlags): void {
  if (output) console.log(formatData(output, { items: outcomes }));
  for (const { cluster, result, message } of outcomes) {
    const subject = `${cluster}/${addon}`;
    if (result !== "refused" && !output) console.log(printable(`${subject} ${result}${dryRun ? " (dry run)" : ""}`));
    if (message) console.error(printable(`${result === "refused" ? "error" : "warning"}: ${subject}: ${message}`));
  }
  if (outcomes.some(({ result }) => result === "refused")) process.exitCode = 1;
}

function timedOut(goal: string, addon: string, stragglers: readonly Straggler[], timeoutMs: number): SpokewiseError {
  const rows = stragglers
    .slice(0, SHOWN_STRAGGLERS)
    .map(({ cluster, state, summary }) => [`  ${cluster}`, state, summary]);
  const lines = [
    `Gave up after ${timeoutMs / 1000} s waiting for addon "${addon}" to be ${goal}. The change stands.`,
    formatTable(rows),
    ...(stragglers.length > rows.length ? [`  and ${stragglers.length - rows.length} more`] : []),
    `To learn why: spokewise explain addon ${shellWord(addon)} --cluster ${shellWord(stragglers[0]?.cluster ?? "")}`,
  ];
  return new SpokewiseError("WAIT_TIMEOUT", lines.join("\n"));
}

async function wait(
  verb: Verb,
  addon: string,
  settling: Settling,
  outcomes: readonly Outcome[],
  timeoutMs: number,
): Promise<void> {
  const goal = verb === "enable" ? "healthy" : "gone";
  const accepted = outcomes.filter(({ result }) => result !== "refused");
  const stragglers = await settling.until(goal, accepted, {
    timeoutMs,
    onProgress: (done) => console.error(printable(`Addon "${addon}" is ${goal} on ${done} of ${accepted.length}.`)),
    onUnchanged: (cluster) =>
      console.error(
        printable(
          `warning: ${cluster}/${addon}: The values have not changed its objects. Check their keys, and that its manager runs.`,
        ),
      ),
  });
  if (stragglers.length > 0) throw timedOut(goal, addon, stragglers, timeoutMs);
}

export function runToggle(verb: Verb, addon: string, flags: ToggleFlags): Promise<void> {
  const { cluster: named, selector, set, example, force, dryRun } = flags;
  const hasLabels = labelled(selector);
  const scope = {
    cluster: named?.length === 1 ? named[0] : undefined,
    upTo: flags.wait ? undefined : ("addons" as const),
  };
  return withFleet(flags, scope, async (model: FleetModel) => {
    const clusters =
      named ??
      model.clusters
        .list()
        .filter(hasLabels)
        .map(({ name }) => name);
    if (clusters.length === 0) throw noClusters(selector);
    const settling = flags.wait ? new Settling(model, addon, clusters) : undefined;
    const { client } = model.runtime;
    const outcomes = await (verb === "enable"
      ? enableAddon(client, model.rows(), { addon, clusters, set, example, dryRun })
      : disableAddon(client, model.rows(), { addon, clusters, force, dryRun }));
    report(addon, outcomes, flags);
    if (settling && outcomes.some(({ result }) => result !== "refused"))
      await wait(verb, addon, settling, outcomes, flags.timeout);
  });
}
