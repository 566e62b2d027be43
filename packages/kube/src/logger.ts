import { pino, type DestinationStream, type Logger as PinoLogger } from "pino";
import { codeOf, messageOf } from "@spokewise/api";

/** A pino logger. Log errors in the field `err`. */
export type Logger = PinoLogger;

export type LogLevel = "debug" | "info" | "warn" | "error" | "silent";

// pino's own serializer copies every field of an error and of its causes, and those can hold request bodies.
function describeError(error: unknown): object {
  const code = codeOf(error);
  // An error with a code was foreseen, and its message says what to do. Any other is a bug, which needs its stack.
  return { code, message: messageOf(error), stack: code ? undefined : (error as Error | undefined)?.stack };
}

/** JSON lines on stderr, which leaves stdout for data. Log errors in the field `err`. */
export function createLogger(level: LogLevel = "info", destination: DestinationStream = process.stderr): Logger {
  return pino(
    {
      level,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: describeError },
    },
    destination,
  );
}
