export * from "./accept.js";
export * from "./detach.js";
export * from "./environments.js";
export { bootstrapKubeconfig } from "./hub-access.js";
export * from "./init.js";
export { planRevocation, planToken, type Invitation, type InvitationOptions } from "./invitation.js";
export * from "./join.js";
export {
  planNodeRevocation,
  planNodeToken,
  type NodeInvitation,
  type NodeTokenOptions,
} from "./node-join/invitation.js";
export type { Plan, Session } from "./session.js";
export * from "./tunnel.js";
export * from "./uninstall.js";
export * from "./virtual-cluster/install.js";
export * from "./virtual-cluster/join.js";
export * from "./virtual-cluster/tenants.js";
