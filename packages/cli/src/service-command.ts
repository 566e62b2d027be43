import { Command, Option } from "commander";
import type { Component, ConnectionConfig, ResolvedSettings, Setting, Settings } from "@spokewise/kube";

export const COMMON_SETTINGS = {
  kubeconfig: {
    type: "path",
    description: "kubeconfig of the cluster to run on; otherwise found as kubectl would, or the pod's service account",
  },
  context: { type: "text", placeholder: "name", description: "kubeconfig context to use" },
  listen: { type: "address", description: "serve /healthz, /readyz and /metrics here, over plain HTTP" },
  "state-dir": {
    type: "path",
    placeholder: "dir",
    description: "private folder in which each start records its settings",
  },
  "watch-timeout": {
    type: "duration",
    default: "90s",
    description: "renew each watch after about this long, which is how a silent connection is found",
  },
  "log-level": {
    type: "text",
    placeholder: "level",
    choices: ["debug", "info", "warn", "error", "silent"],
    default: "info",
    description: "least severe messages to log",
  },
} as const satisfies Settings;

export const LEADER_ELECTION = {
  type: "switch",
  default: true,
  description: "let several replicas run, one of them active",
} as const satisfies Setting;

/** A command that runs until it is told to stop. */
export interface Service<S extends Settings> {
  name: string;
  description: string;
  settings: S;
  /** For flags that ask for something else than running. It resolves to true if they did. */
  instead?(command: Command): Promise<boolean>;
  /** What to run. `connection` is for the cluster that the service runs on. */
  components(
    values: ResolvedSettings<S>,
    context: { connection: ConnectionConfig; args: string[] },
  ): Promise<Component[]>;
}

const PLACEHOLDERS = {
  text: "text",
  path: "file",
  count: "n",
  duration: "duration",
  list: "names",
  address: "host:port",
};

function optionsOf(name: string, setting: Setting): Option[] {
  const { type, choices, required } = setting;
  const notes = [required && "required", choices?.join(", "), setting.default && `default: ${setting.default}`].filter(
    Boolean,
  );
  const description = setting.description + (notes.length > 0 ? ` (${notes.join("; ")})` : "");
  if (type === "switch") {
    const [on, off] = [
      new Option(`--${name}`, description),
      new Option(`--no-${name}`, `do not ${setting.description}`),
    ];
    return [on.hideHelp(setting.default === true), off.hideHelp(setting.default !== true)];
  }
  const option = new Option(`--${name} <${setting.placeholder ?? PLACEHOLDERS[type]}>`, description);
  return [
    type === "list" ? option.argParser((item, earlier?: string) => (earlier ? `${earlier},${item}` : item)) : option,
  ];
}

/** What the command line says about a command's settings. */
export interface Invocation {
  flags: Record<string, unknown>;
  file?: string;
  printOnly?: boolean;
  args: string[];
}

/** Gives a command a flag for each setting, `--config` and `--print-config`. */
export function withSettings(command: Command, settings: Settings, run: (given: Invocation) => Promise<void>): Command {
  const names = new Map<string, string>();
  for (const [name, setting] of Object.entries(settings)) {
    for (const option of optionsOf(name, setting)) {
      command.addOption(option);
      names.set(name, option.attributeName());
    }
  }
  return command
    .addOption(
      new Option("--config <file>", "YAML file of settings, with the flags' names as keys").env("SPOKEWISE_CONFIG"),
    )
    .option("--print-config", "print the settings in effect and where each came from, then exit")
    .addHelpText(
      "after",
      "\nEach setting is taken from its flag, else from a variable such as SPOKEWISE_LOG_LEVEL, else from the --config file.",
    )
    .action(async () => {
      const given = command.opts<{ config?: string; printConfig?: boolean; [attribute: string]: unknown }>();
      const flags = Object.fromEntries([...names].map(([name, attribute]) => [name, given[attribute]]));
      await run({ flags, file: given.config, printOnly: given.printConfig, args: command.args });
    });
}

export function serviceCommand<const S extends Settings>(service: Service<S>): Command {
  const command = new Command(service.name).description(service.description);
  return withSettings(command, { ...service.settings, ...COMMON_SETTINGS }, async (given) => {
    if (await service.instead?.(command)) return;
    const { runService } = await import("./run-service.js");
    await runService(service, given);
  });
}
