// OpenSSH's own programs, with nothing of the user's or the machine's settings.
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect } from "@jest/globals";
import { shellWord } from "@spokewise/api";
import { eventually } from "@spokewise/sandbox/eventually";

export const folder = mkdtempSync(join(tmpdir(), "ssh-"));
const children = new Set();
afterAll(() => {
  for (const child of children) child.kill("SIGKILL");
  rmSync(folder, { recursive: true, force: true });
});

const ASKPASS = join(folder, "askpass");
writeFileSync(ASKPASS, '#!/bin/sh\nprintf "%s\\n" "$PASSWORD"\n', { mode: 0o700 });

export function newKey(name, ...flags) {
  const file = join(folder, name);
  execFileSync("ssh-keygen", [
    "-q",
    "-N",
    "",
    "-C",
    name,
    "-f",
    file,
    ...(flags.length > 0 ? flags : ["-t", "ed25519"]),
  ]);
  const [, fingerprint] = execFileSync("ssh-keygen", ["-l", "-f", file], { encoding: "utf8" }).split(" ");
  return { file, line: readFileSync(`${file}.pub`, "utf8").trim(), fingerprint };
}

/**
 * Logs in, and trusts only `hostKey`. Without `input`, stdin stays open. With `terminal`, ssh runs on a
 * pseudo-terminal of that size, which takes util-linux's `script`.
 */
export function sshTo({ host, port, hostKey }, login, { key, password, command, input, flags = [], terminal } = {}) {
  const known = join(folder, randomUUID());
  writeFileSync(known, `gateway ${hostKey}\n`);
  const settings = [
    `UserKnownHostsFile=${known}`,
    "GlobalKnownHostsFile=/dev/null",
    "HostKeyAlias=gateway",
    "StrictHostKeyChecking=yes",
    "IdentityAgent=none",
    "IdentitiesOnly=yes",
    "LogLevel=error",
    ...(key ? [`IdentityFile=${key.file}`, "BatchMode=yes"] : ["PubkeyAuthentication=no", "NumberOfPasswordPrompts=1"]),
  ];
  const args = [
    "-F",
    "/dev/null",
    ...flags,
    ...settings.map((each) => `-o${each}`),
    "-p",
    `${port}`,
    "-l",
    login,
    host,
  ];
  if (command !== undefined) args.push(command);
  const env = {
    PATH: process.env.PATH,
    SSH_ASKPASS: ASKPASS,
    SSH_ASKPASS_REQUIRE: "force",
    PASSWORD: password,
    TERM: "xterm",
  };
  const line =
    terminal && `tty; stty cols ${terminal.columns} rows ${terminal.rows}; exec ssh ${args.map(shellWord).join(" ")}`;
  const child = line ? spawn("script", ["-qefc", line, "/dev/null"], { env }) : spawn("ssh", args, { env });
  children.add(child);
  child.stdin.on("error", () => {});
  if (input !== undefined) child.stdin.end(input);
  const seen = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) child[stream].on("data", (chunk) => (seen[stream] += chunk));
  return {
    child,
    seen,
    ended: new Promise((resolve) => child.on("close", (status) => resolve({ status, ...seen }))),
    type: (keys) => child.stdin.write(keys),
    shows: (pattern) => eventually(() => expect(seen.stdout + seen.stderr).toMatch(pattern), { timeoutMs: 20_000 }),
    resize: ({ columns, rows }) =>
      execFileSync("stty", ["-F", /\/dev\/pts\/\d+/.exec(seen.stdout)[0], "cols", `${columns}`, "rows", `${rows}`]),
  };
}
