export type ErrorCode =
  | "INVALID_INPUT"
  | "INVALID_SETTINGS"
  | "INVALID_FORMULA"
  | "INSUFFICIENT_DATA"
  | "NOT_IDENTIFIED"
  | "LIMIT_EXCEEDED"
  | "VERIFICATION_FAILED"
  | "UNAUTHENTICATED"
  | "FORBIDDEN"
  | "NOT_FOUND"
  | "CONFLICT"
  | "UNAVAILABLE";

/** An expected error with a machine-readable `code`. Its message is safe to show to users; any other error is a bug. */
export class ChalklineError extends Error {
  override readonly name: string = "ChalklineError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}
