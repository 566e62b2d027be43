import { Argument, Command } from "commander";
import { SCRIPTS } from "../completion/scripts.js";

export function completionCommand(): Command {
  return new Command("completion")
    .description("Print a script that completes commands, flags and names in your shell")
    .addArgument(new Argument("<shell>", "your shell").choices(Object.keys(SCRIPTS)))
    .addHelpText(
      "after",
      '\nIn ~/.bashrc:                     eval "$(spokewise completion bash)"' +
        '\nIn ~/.zshrc, after compinit:      eval "$(spokewise completion zsh)"' +
        "\nIn ~/.config/fish/config.fish:    spokewise completion fish | source",
    )
    .action((shell: keyof typeof SCRIPTS) => void process.stdout.write(SCRIPTS[shell]));
}

/** What the scripts call, with the words up to the cursor. */
export function candidatesCommand(root: Command): Command {
  return new Command("__complete").argument("[word...]").action(async (words: string[]) => {
    const [{ candidates }, { namesOnHub }] = await Promise.all([
      import("../completion/candidates.js"),
      import("../completion/names.js"),
    ]);
    for (const candidate of await candidates(root, words, namesOnHub)) console.log(candidate);
  });
}
