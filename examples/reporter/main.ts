import { runReporter } from "./agent.js";

const stopping = new AbortController();
process.once("SIGTERM", () => stopping.abort());
await runReporter(stopping.signal);
