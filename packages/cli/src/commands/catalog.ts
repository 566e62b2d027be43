import { Command, Option } from "commander";
import { withConnectionOptions } from "../hub-command.js";

interface CatalogFlags {
  kubeconfig?: string;
  context?: string;
  output: "table" | "json";
}

export function catalogCommand(): Command {
  return withConnectionOptions(new Command("catalog"))
    .description("List the addons that can be enabled, or show one's values and examples")
    .argument("[addon]", "the addon's name")
    .addOption(new Option("-o, --output <format>", "what to print").choices(["table", "json"]).default("table"))
    .action(async (addon: string | undefined, flags: CatalogFlags) => {
      const [{ catalogItemOf, listCatalog }, { KubeClient, loadKubeconfig }, display] = await Promise.all([
        import("@spokewise/fleet/catalog/read"),
        import("@spokewise/kube"),
        import("../catalog/display.js"),
      ]);
      const client = new KubeClient(loadKubeconfig(flags));
      const found = await (addon === undefined ? listCatalog(client) : catalogItemOf(client, addon));
      if (flags.output === "json") console.log(JSON.stringify(found, undefined, 2));
      else if (!Array.isArray(found)) console.log(display.formatCatalogItem(found));
      else if (found.length > 0) console.log(display.formatCatalog(found));
      else
        console.error("The catalog is empty. An addon is published when its manager starts: `spokewise manager FILE`.");
    });
}
