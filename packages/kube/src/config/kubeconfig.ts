// client-node's own loader drops `tokenFile` and `as-groups`, trims the server address that the hub hash is made from,
// refuses merges that kubectl accepts, and falls back to localhost:8080. So kubeconfig files are read here.
import { existsSync } from "node:fs";
import { isIPv6 } from "node:net";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { SpokewiseError } from "@spokewise/api";
import { readTextFile } from "../files/text.js";
import type { ConnectionConfig } from "./connection.js";
import { parseKubeconfig, resolveContext } from "./kubeconfig-format.js";

/** Which kubeconfig and context to use. Left out, they are found as kubectl would. */
export interface KubeconfigOptions {
  /** The file to read. Without it: `KUBECONFIG`, then `~/.kube/config`, then the pod's service account. */
  kubeconfig?: string;
  /** The context to use in place of the current one. */
  context?: string;
}

/** Where a process finds its surroundings; tests supply their own. */
export interface Surroundings {
  env: NodeJS.ProcessEnv;
  home: string;
  serviceAccountDir: string;
}

const ambient = (): Surroundings => ({
  env: process.env,
  home: homedir(),
  serviceAccountDir: "/var/run/secrets/kubernetes.io/serviceaccount",
});

function inCluster({ env, serviceAccountDir }: Surroundings): ConnectionConfig | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  const file = (name: string): string => join(serviceAccountDir, name);
  if (!host || !port || !existsSync(file("token"))) return undefined;
  return {
    server: `https://${isIPv6(host) ? `[${host}]` : host}:${port}`,
    namespace: existsSync(file("namespace")) ? readTextFile(file("namespace"), "namespace file").trim() : undefined,
    ca: { file: file("ca.crt") },
    user: { tokenFile: file("token") },
  };
}

/** Finds and reads the kubeconfig as kubectl would, but never falls back to a default address. */
export function loadKubeconfig(options?: KubeconfigOptions): ConnectionConfig;
// Only tests pass `surroundings`.
export function loadKubeconfig(
  { kubeconfig, context }: KubeconfigOptions = {},
  surroundings = ambient(),
): ConnectionConfig {
  const listed = surroundings.env.KUBECONFIG?.split(delimiter).filter(Boolean) ?? [];
  const candidates = listed.length > 0 ? listed : [join(surroundings.home, ".kube", "config")];
  const paths = kubeconfig === undefined ? candidates.filter((path) => existsSync(path)) : [kubeconfig];
  if (paths.length > 0) {
    const files = paths.map((path) => parseKubeconfig(readTextFile(path, "kubeconfig"), path, dirname(resolve(path))));
    return resolveContext(files, context);
  }
  // A mistyped KUBECONFIG must not quietly turn a pod on its own cluster.
  const own = listed.length === 0 && context === undefined ? inCluster(surroundings) : undefined;
  if (own) return own;
  throw new SpokewiseError(
    "KUBECONFIG_MISSING",
    `No kubeconfig found: looked for ${candidates.join(" and ")}. ` +
      "Pass --kubeconfig FILE, set KUBECONFIG, or run in a pod that has a service account.",
    { terminal: true },
  );
}

/** Reads a kubeconfig that is not in a file, such as one from a Secret. Relative paths in it start at `dir`. */
export const kubeconfigFromText = (text: string, source: string, dir = "."): ConnectionConfig =>
  resolveContext([parseKubeconfig(text, source, resolve(dir))]);
