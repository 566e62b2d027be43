// `spokewise/tunnel`: for code on the hub that reaches into spokes.
export { TunnelClient, type TunnelClientOptions } from "./client/client.js";
export type { ExecOptions, ExecSession } from "./client/exec.js";
export { spokeIdentity } from "./names.js";
