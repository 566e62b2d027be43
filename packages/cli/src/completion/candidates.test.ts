import { expect, test } from "@jest/globals";
import { Command } from "commander";
import { addonCommand } from "../commands/addon.js";
import { completionCommand } from "../commands/completion.js";
import { detachCommand } from "../commands/detach.js";
import { explainCommand } from "../commands/explain.js";
import { getCommand } from "../commands/get.js";
import { candidates } from "./candidates.js";

const root = new Command("spokewise");
for (const make of [getCommand, explainCommand, addonCommand, detachCommand, completionCommand])
  root.addCommand(make());
root.addCommand(new Command("secret"), { hidden: true });

const names = async (noun, { cluster, context = "edge" }) =>
  ({ cluster: [`${context}-1`, `${context}-2`], addon: ["hello", "web"], work: [`on-${cluster}`] })[noun] ?? [];

test.each([
  ["", "get explain addon detach completion help"],
  ["get c", "clusters"],
  ["get cluster edge-1 e", "edge-1 edge-2"],
  ["get works --c", "--cluster --context"],
  ["get works -o ", "json yaml wide name"],
  ["get works --state failed,de", "failed,degraded failed,deleting"],
  ["get works -c edge-2 --watch ", "on-edge-2"],
  ["get works --cluster=edge-2 ", "on-edge-2"],
  ["get works --cluster = edge-2 ", "on-edge-2"],
  ["get works --cluster=e", "--cluster=edge-1 --cluster=edge-2"],
  ["get works --cluster =", "edge-1 edge-2"],
  ["get works --kubeconfig ", ""],
  ["addon enable w", "web"],
  ["addon enable web ", ""],
  ["addon enable web --context lab -c ", "lab-1 lab-2"],
  ["explain w", "work web"],
  ["explain web --cluster ", "edge-1 edge-2"],
  ["explain cluster ", "edge-1 edge-2"],
  ["detach ", "edge-1 edge-2"],
  ["completion ", "bash zsh fish"],
])("%j completes to %j", async (line, want) => {
  expect((await candidates(root, line.split(" "), names)).join(" ")).toBe(want);
});
