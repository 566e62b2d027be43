// `npm start`: sets the clone up, then becomes `spokewise dev`, so that signals reach it directly.
await import("./set-up.js");
process.argv.splice(2, 0, "dev");
await import("../bin/spokewise.js");
