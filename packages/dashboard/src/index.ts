export { startDashboard, type Dashboard } from "./server.js";
