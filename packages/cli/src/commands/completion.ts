import { Argument, Command } from "commander";
import { SCRIPTS } from "../completion/scripts.js";

export function completionCommand(): Command {
  return new Command("completion")
    .addArgument(new Argument("<shell>", "your shell").choices(Object.keys(SCRIPTS)))
    .addHelpText(
      "after",
      '\nIn ~/.bashrc:                     eval "$(spokewise completion bash)"' +
        '\nIn ~/.zshrc, after compinit:      eval "$(spokewise completion zsh)"' +
        "\nIn ~/.config/fish/config.fish:    spokewise completion fish | source",
    )
    .action((shell: keyof typeof SCRIPTS) => void process.stdout.write(SCRIPTS[shell]));
}
