import { runPreview } from "./agent.js";

const stopping = new AbortController();
process.once("SIGTERM", () => stopping.abort());
await runPreview(stopping.signal);
