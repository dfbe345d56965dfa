import { ChalklineError } from "@chalkline/estimation/internal";
import pLimit from "p-limit";
import { scheduleTask } from "../scheduling/request-scope.ts";
import { runInSubprocess } from "./run.ts";

/** The `complexity` of a field that runs such a task. One query can hold a few. */
export const HEAVY_COST = 20_000;

const MAX_CONCURRENT_TASKS = 2;
const MAX_PENDING_TASKS = 100;
const MAX_INLINE_CHARACTERS = 2_000_000;

const limit = pLimit(MAX_CONCURRENT_TASKS);

/** Queues a task that a request waits for. Each may hold a whole state in memory, so few run at once. */
export function runWithConcurrencyLimit<Result>(task: () => Promise<Result>): Promise<Result> {
  return scheduleTask(async () => {
    if (limit.pendingCount < MAX_PENDING_TASKS) return limit(task);
    throw new ChalklineError(
      "UNAVAILABLE",
      `The task queue is full (${MAX_PENDING_TASKS} pending). Retry later.`,
    );
  });
}

/**
 * Calls `task` directly if `inputTexts`, the bulk of `input`, take less time to process than a subprocess
 * takes to start. Otherwise runs `entry`, which must serve the same task.
 */
export async function runInSubprocessIfLarge<Input, Output>(
  inputTexts: readonly string[],
  entry: URL,
  task: (input: Input) => Output,
  input: Input,
): Promise<Output> {
  const characterCount = inputTexts.reduce((total, { length }) => total + length, 0);
  return characterCount > MAX_INLINE_CHARACTERS ? runInSubprocess(entry, input) : task(input);
}
