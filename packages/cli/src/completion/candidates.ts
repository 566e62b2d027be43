import type { Command, Option } from "commander";
import { STATES } from "@spokewise/fleet/model/states";

/** Finds the names of one kind of thing. `flags` are those typed so far, by their long names. */
export type NameSource = (noun: string, flags: Record<string, string>) => Promise<string[]>;

interface Position {
  command: Command;
  /** How many arguments it has been given. */
  given: number;
  /** The option whose value comes next. */
  awaited?: Option;
  flags: Record<string, string>;
}

const optionOf = ({ options }: Command, flag: string): Option | undefined =>
  options.find(({ long, short }) => flag === long || flag === short);

const subcommandOf = ({ commands }: Command, word: string): Command | undefined =>
  commands.find((each) => each.name() === word || each.aliases().includes(word));

/** `explain NAME` stands for `explain addon NAME`. */
const defaultOf = (command: Command): Command | undefined =>
  command.name() === "explain" ? subcommandOf(command, "addon") : undefined;

function advance(position: Position, word: string): Position {
  const { command, given, awaited, flags } = position;
  // Bash makes three words of --flag=value.
  if (awaited) return word === "=" ? position : { command, given, flags: { ...flags, [awaited.name()]: word } };
  const subcommand = subcommandOf(command, word);
  if (subcommand) return { command: subcommand, given: 0, flags };
  const implied = defaultOf(command);
  if (implied) return advance({ ...position, command: implied }, word);
  if (!word.startsWith("-")) return { command, given: given + 1, flags };
  const [, flag = "", value] = /^([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
  const option = optionOf(command, flag);
  if (!option?.required) return position;
  const next = { ...position, awaited: option };
  return value === undefined ? next : advance(next, value);
}

async function choicesAt(position: Position, word: string, names: NameSource): Promise<readonly string[]> {
  const { command, given, awaited, flags } = position;
  if (awaited) return awaited.argChoices ?? (awaited.name() === "state" ? STATES : names(awaited.name(), flags));
  const target = defaultOf(command) ?? command;
  const help = command.createHelp();
  if (word.startsWith("-")) return help.visibleOptions(target).flatMap(({ long }) => long ?? []);
  const { registeredArguments } = target;
  const argument = registeredArguments[given] ?? registeredArguments.find(({ variadic }) => variadic);
  const subcommands = help.visibleCommands(command).map((each) => each.name());
  if (!argument) return subcommands;
  const noun = command.name() === "detach" || command.name() === "accept" ? "cluster" : argument.name();
  return [...subcommands, ...(argument.argChoices ?? (await names(noun, flags)))];
}

/** What the last of `words` can be completed to. */
export async function candidates(root: Command, words: readonly string[], names: NameSource): Promise<string[]> {
  const last = words.at(-1) ?? "";
  const [, flag, value = ""] = /^(--[^=]+)=(.*)$/s.exec(last) ?? [];
  const start: Position = { command: root, given: 0, flags: {} };
  const position = [...words.slice(0, -1), ...(flag ? [flag] : [])].reduce(advance, start);
  const word = flag ? value : position.awaited && last === "=" ? "" : last;
  // Of a list such as a,b only the last item is completed.
  const head = position.awaited ? word.slice(0, word.lastIndexOf(",") + 1) : "";
  const typed = word.slice(head.length);
  const choices = await choicesAt(position, typed, names);
  return [...new Set(choices)]
    .filter((choice) => choice.startsWith(typed))
    .map((choice) => `${flag ? `${flag}=` : ""}${head}${choice}`);
}
