import { Command } from "commander";
import { carryOut, withCommonOptions } from "../install-command.js";

export function acceptCommand(): Command {
  const command = new Command("accept")
    .argument("<name>", "the cluster's name")
    .option("--request <name>", "approve this CertificateSigningRequest and no other");
  withCommonOptions(command, "the cluster has asked, and then until it is available");
  return command.action((name: string, { request }: { request?: string }) =>
    carryOut(command, ({ planAccept }, session) => planAccept(session, { name, request })),
  );
}
