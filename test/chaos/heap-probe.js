// Loaded into each process of the run. It answers a message with the size of the heap once the garbage is gone.
process.on("message", () => {
  globalThis.gc();
  process.send(process.memoryUsage().heapUsed);
});
process.channel.unref();
