import { execFileSync } from "node:child_process";
import { SPOKEWISE } from "../test/support/processes.js";
import { median, seconds } from "./measure.js";

/** How long `spokewise --help` takes, beside a Node that does nothing. The runs take turns. */
export async function startUp() {
  const [bare, help] = [[], []];
  const time = (args) => seconds(() => execFileSync(process.execPath, args));
  for (let run = 0; run < 21; run++) {
    bare.push(await time(["-e", "0"]));
    help.push(await time([SPOKEWISE, "--help"]));
  }
  return { "node -e 0, ms": 1000 * median(bare), "spokewise --help, ms": 1000 * median(help) };
}
