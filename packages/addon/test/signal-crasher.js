// An agent, from the built package, that dies in the middle of its first signal.
import { connectToHub, handleSignals } from "../../../dist/addon/agent/public.js";

await handleSignals(connectToHub(), {
  addon: process.argv[2],
  handlers: { run: () => process.kill(process.pid, "SIGKILL") },
});
