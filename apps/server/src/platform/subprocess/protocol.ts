import { ChalklineError, type ErrorCode } from "@chalkline/estimation/internal";

export interface TaskProgress {
  readonly message: string;
  readonly fraction?: number;
}

/** A message from a subprocess. Any number of `progress` messages precede one of the others. */
export type TaskReply<Output> =
  | { readonly progress: TaskProgress }
  | { readonly output: Output; readonly residentBytes: number }
  | { readonly publicError: { readonly code: ErrorCode; readonly message: string } }
  | { readonly internalError: unknown };

/** Terminals and service managers signal the whole process group. Subprocesses ignore these; the parent acts. */
export const SHUTDOWN_SIGNALS: readonly string[] = ["SIGINT", "SIGTERM"];

export function createOutOfMemoryError(): ChalklineError {
  return new ChalklineError(
    "LIMIT_EXCEEDED",
    "The work was stopped, most likely because it ran out of memory. Nothing was stored.",
  );
}

/** A subprocess got SIGKILL: from an operator, or from the kernel when the machine was short of memory. */
export class SubprocessKilledError extends ChalklineError {
  constructor() {
    super("UNAVAILABLE", "The process that did the work was killed. Nothing was stored. Retry later.");
  }
}
