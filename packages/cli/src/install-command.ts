// What the commands that install and admit have in common: their flags, and how a plan is printed or run.
import { Command, InvalidArgumentError, Option } from "commander";
import { parseDuration } from "@spokewise/api/duration";
import type { Plan, Session } from "@spokewise/install";
import { withConnectionOptions, withHub, type ConnectionFlags } from "./hub-command.js";

interface CommonFlags extends ConnectionFlags {
  dryRun?: boolean;
  wait?: boolean;
  timeout?: number;
}

export function durationOption(flags: string, description: string, preset: string): Option {
  const parse = (text: string): number => {
    const ms = parseDuration(text);
    if (ms === undefined) throw new InvalidArgumentError("Write it as 90s, 15m or 1h30m.");
    return ms;
  };
  return new Option(flags, description).argParser(parse).default(parse(preset), preset);
}

/** For a flag that may be repeated, or hold several values between commas. */
export const collect = (text: string, earlier: string[] = []): string[] => [...earlier, ...text.split(",")];

export const numberFrom =
  (least: number, most: number) =>
  (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };

export const serviceTypeOption = (): Option =>
  new Option("--service-type <type>", "how to expose it; by default as installed, or LoadBalancer").choices([
    "LoadBalancer",
    "NodePort",
    "ClusterIP",
  ]);

export const withImageOptions = (command: Command): Command =>
  command
    .option("--image <name>", "image built from the Containerfile; by default the one installed")
    .option("--image-pull-secret <name>", "Secret with which to pull it; may be repeated", collect);

/** Adds the flags that `carryOut` reads. `waitsUntil` finishes "wait until ...". */
export function withCommonOptions(command: Command, waitsUntil?: string): Command {
  withConnectionOptions(command, "the cluster to work on").option(
    "--dry-run",
    "change nothing, and print as YAML what would be written or deleted",
  );
  if (!waitsUntil) return command;
  return command
    .option("--wait", `wait until ${waitsUntil}`)
    .addOption(durationOption("--timeout <duration>", "give up on a wait after this long", "5m"));
}

/** Runs a plan, or prints it and returns nothing. Progress goes to stderr, which leaves stdout for what scripts read. */
export async function carryOut<Result>(
  command: Command,
  plan: (install: typeof import("@spokewise/install"), session: Session) => Promise<Plan<Result>>,
): Promise<Result | undefined> {
  const flags = command.opts<CommonFlags>();
  const [install, { formatYaml }, { printable }] = await Promise.all([
    import("@spokewise/install"),
    import("@spokewise/kube"),
    import("./terminal.js"),
  ]);
  return withHub(flags, async (runtime) => {
    const report = (line: string): void => console.error(printable(line));
    const planned = await plan(install, {
      ...runtime,
      report,
      wait: flags.wait ?? false,
      timeoutMs: flags.timeout ?? 0,
    });
    if (!flags.dryRun) return planned.run();
    process.stdout.write(formatYaml(planned.objects));
    return undefined;
  });
}
