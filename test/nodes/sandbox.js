// A kubelet that runs as the machine's root rewrites its sysctls and cgroups, and kube-proxy rewrites its firewall.
// So everything runs in namespaces of its own, as a root that is nobody outside them and has no way to any network.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { root } from "../../scripts/run.js";

const IDS = 65_536;
/** Far above the ranges that `useradd` hands out. */
const SPARE_RANGE = 1_900_000_000;

function fail(message) {
  console.error(message);
  process.exit(1);
}

/** Maps the user or group ids of a process's user namespace to a range that owns nothing. */
function mapIds(pid, type) {
  const { uid, username } = userInfo();
  if (uid === 0) return writeFileSync(`/proc/${pid}/${type}_map`, `0 ${SPARE_RANGE} ${IDS}\n`);
  const file = `/etc/sub${type}`;
  const ranges = (existsSync(file) ? readFileSync(file, "utf8") : "").split("\n").map((line) => line.split(":"));
  const [, start] = ranges.find(([user, , count]) => [username, String(uid)].includes(user) && count >= IDS) ?? [];
  if (!start)
    fail(`Real nodes need ${IDS} ids for ${username} in ${file}. Add them with \`usermod --add-sub${type}s\`.`);
  try {
    execFileSync(`new${type}map`, [String(pid), "0", start, String(IDS)]);
  } catch (error) {
    fail(`${error.message}\nReal nodes need new${type}map, from the package uidmap.`);
  }
}

/** Runs a command in the sandbox, and returns its exit status. Every process and file in there ends with it. */
export async function runSandboxed(cache, command) {
  // This process keeps the user namespace in being until its input closes.
  const holder = spawn("unshare", ["--user", "sh", "-c", "echo; read -r _"], { stdio: ["pipe", "pipe", "inherit"] });
  const held = await Promise.race([once(holder.stdout, "data"), once(holder, "exit").then(() => false)]).catch(
    () => false,
  );
  if (!held) fail("Real nodes need `unshare` from util-linux, and a kernel that lets this user make user namespaces.");
  mapIds(holder.pid, "uid");
  mapIds(holder.pid, "gid");

  const enter = ["--user", `--target=${holder.pid}`, "--setuid=0", "--setgid=0"];
  const dieWithUs = ["setpriv", "--pdeathsig=KILL"];
  const isolate = ["unshare", "--mount", "--net", "--pid", "--uts", "--ipc", "--kill-child", "--mount-proc"];
  const { PATH, TERM, SPOKEWISE_LOG_LEVEL } = process.env;
  const sandbox = spawn(
    "nsenter",
    [...enter, ...dieWithUs, ...isolate, "sh", "test/nodes/sandbox.sh", cache, ...command],
    {
      cwd: root,
      env: { PATH, TERM, SPOKEWISE_LOG_LEVEL },
      stdio: ["ignore", "inherit", "inherit"],
    },
  );
  const [status] = await once(sandbox, "exit");
  holder.stdin.end();
  return status ?? 1;
}
