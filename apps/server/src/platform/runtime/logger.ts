import { destination, type LevelWithSilent, type Logger, pino, stdTimeFunctions } from "pino";
import { getErrorCodes } from "./errors.ts";

/** An error's message can quote a row or an address, so only its type, codes and stack frames are logged. */
export function serializeError(error: unknown): object {
  if (!(error instanceof Error)) return { type: typeof error };
  return {
    type: error.name,
    codes: getErrorCodes(error),
    stack: error.stack?.match(/(?<=^ {4}at ).*:\d+:\d+\)?$/gm),
    cause: error.cause === undefined ? undefined : serializeError(error.cause),
  };
}

/** JSON lines on standard error. `CHALKLINE_LOG_LEVEL=trace` adds errors' messages, which may be personal. */
export function createLog(defaultLevel: LevelWithSilent): Logger {
  const level = process.env.CHALKLINE_LOG_LEVEL ?? defaultLevel;
  const serializers = level === "trace" ? undefined : { err: serializeError, error: serializeError };
  const stream = destination({ fd: 2, sync: true });
  // A log that cannot be written must not stop the server.
  stream.on("error", () => {});
  return pino({ level, serializers, timestamp: stdTimeFunctions.isoTime }, stream);
}
