import { BlockList, isIP } from "node:net";
import { SpokewiseError } from "@spokewise/api";
import { withScheme } from "@spokewise/kube/config/kubeconfig-format";

const OWN_MACHINE = new BlockList();
OWN_MACHINE.addSubnet("127.0.0.0", 8);
OWN_MACHINE.addAddress("0.0.0.0");
OWN_MACHINE.addSubnet("::", 127, "ipv6");

/** Whether the address means "this machine", and so to a pod the pod itself. */
export function isLoopback(address: string): boolean {
  const host = new URL(withScheme(address)).hostname.replace(/^\[|\]$|\.$/g, "");
  if (!isIP(host)) return host === "localhost" || host.endsWith(".localhost");
  return OWN_MACHINE.check(host, isIP(host) === 6 ? "ipv6" : "ipv4");
}

/** The URL of an API server. Errors call it `subject`, and ask for it as `flag`. */
export function readServerAddress(text: string, subject: "hub" | "cluster", flag: string): string {
  const address = withScheme(text.trim()).replace(/\/+$/, "");
  const url = URL.canParse(address) ? new URL(address) : undefined;
  // The address is not quoted: it may hold a password, or be a token in the wrong place.
  if (url?.protocol !== "https:" || url.username || url.password || url.search || url.hash) {
    const message = `The ${subject}'s address must be the HTTPS URL of its API server. Give it as ${flag} https://HOST:PORT.`;
    throw new SpokewiseError("ADDRESS_INVALID", message);
  }
  return address;
}

/** The URL by which agents reach the hub's API server. */
export function readHubAddress(text: string, { allowLoopback = false }: { allowLoopback?: boolean }): string {
  const address = readServerAddress(text, "hub", "--hub");
  if (isLoopback(address) && !allowLoopback) {
    throw new SpokewiseError(
      "ADDRESS_LOOPBACK",
      `The hub's address, ${address}, is a loopback address, at which an agent's pod would reach only itself. ` +
        "Give one that the spokes can reach, as --hub https://HOST:PORT. For agents that share this machine's network, pass --allow-loopback.",
    );
  }
  return address;
}
