import { constants, getPriority, setPriority } from "node:os";
import { Worker } from "node:worker_threads";
import { toPublicError } from "../runtime/errors.ts";
import { createOutOfMemoryError, SHUTDOWN_SIGNALS, type TaskProgress, type TaskReply } from "./protocol.ts";

const PROGRESS_INTERVAL_MILLISECONDS = 100;

function buildErrorReply(error: unknown): TaskReply<never> {
  const isOutOfMemory = error instanceof RangeError && /allocation failed/i.test(error.message);
  const publicError = isOutOfMemory ? createOutOfMemoryError() : toPublicError(error);
  if (!publicError) return { internalError: error };
  return { publicError: { code: publicError.code, message: publicError.message } };
}

/** The body of a `*.worker.ts` entry: calls `task` for each input that the parent's `Subprocess` sends. */
export function serveTask<Input, Output>(
  task: (input: Input, onProgress: (progress: TaskProgress) => void) => Output | Promise<Output>,
): void {
  const sendReply = (reply: TaskReply<Output>): void => void process.send?.(reply);
  let lastProgress = { message: "", time: 0 };
  const onProgress = ({ message, fraction }: TaskProgress): void => {
    const time = performance.now();
    if (message === lastProgress.message && time - lastProgress.time < PROGRESS_INTERVAL_MILLISECONDS) return;
    lastProgress = { message, time };
    sendReply({ progress: { message, fraction } });
  };

  // Requests take precedence when the cores are busy. Under `nice` the priority may be lower already.
  setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
  for (const signal of SHUTDOWN_SIGNALS) process.on(signal, () => {});
  new Worker(new URL("./parent-watchdog.worker.js", import.meta.url), { execArgv: [] }).unref();
  process.on("message", ({ input }: { input: Input }) => {
    Promise.try(task, input, onProgress)
      .then((output) => sendReply({ output, residentBytes: process.memoryUsage.rss() }))
      .catch((error: unknown) => sendReply(buildErrorReply(error)));
  });
}
