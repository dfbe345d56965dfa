import { type ChildProcess, fork } from "node:child_process";
import { on } from "node:events";
import { ChalklineError, TYPED_ARRAY_HEAP_FLAG } from "@chalkline/estimation/internal";
import { readPositiveSetting } from "../runtime/environment.ts";
import {
  createOutOfMemoryError,
  SHUTDOWN_SIGNALS,
  SubprocessKilledError,
  type TaskProgress,
  type TaskReply,
} from "./protocol.ts";

export interface TaskOptions {
  /** Aborting it kills the process. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: TaskProgress) => void;
}

type FinalReply<Output> = Exclude<TaskReply<Output>, { progress: TaskProgress }>;

/** V8 raises these when the heap is full. */
const OUT_OF_MEMORY_SIGNALS = ["SIGABRT", "SIGTRAP"];

interface SubprocessOptions {
  /** The heap's size at its first full garbage collection. `CHALKLINE_JOB_HEAP_MB` overrides it. */
  readonly initialHeapMegabytes?: number;
}

function forkEntry(entry: URL, { initialHeapMegabytes }: SubprocessOptions): ChildProcess {
  const defaultArguments = initialHeapMegabytes ? [`--initial-old-space-size=${initialHeapMegabytes}`] : [];
  const heapMegabytes = readPositiveSetting("CHALKLINE_JOB_HEAP_MB");
  const child = fork(entry, {
    serialization: "advanced",
    execArgv: [
      TYPED_ARRAY_HEAP_FLAG,
      ...(heapMegabytes ? [`--max-old-space-size=${heapMegabytes}`] : defaultArguments),
    ],
    // Nothing is written to standard input: parent-watchdog.worker.ts waits for it to close.
    stdio: ["pipe", "ignore", "ignore", "ipc"],
  });
  // An unhandled `error` event between tasks would end this process.
  return child.on("error", () => {});
}

/**
 * A child process that runs the task that `entry` passes to `serveTask`, one input at a time. Unlike a
 * thread, it can run out of memory without ending the server, and it returns all of its memory on exit.
 * It starts on demand, also after a crash, and never outlives this process.
 */
export class Subprocess<Input, Output> {
  /** The resident set size after the last successful task. */
  residentBytes = 0;
  readonly #entry: URL;
  readonly #options: SubprocessOptions;
  #child: ChildProcess | null = null;
  #lastTask: Promise<unknown> = Promise.resolve();
  #pendingTaskCount = 0;
  #isClosed = false;

  constructor(entry: URL, options: SubprocessOptions = {}) {
    this.#entry = entry;
    this.#options = options;
  }

  runTask(input: Input, options: TaskOptions = {}): Promise<Output> {
    this.#pendingTaskCount++;
    const task = this.#lastTask
      .then(() => this.#executeTask(input, options))
      .finally(() => {
        this.#pendingTaskCount--;
        if (this.#isClosed) this.close();
      });
    this.#lastTask = task.catch(() => {});
    return task;
  }

  /** Kills the process as soon as no task is pending. */
  close(): void {
    this.#isClosed = true;
    if (this.#pendingTaskCount === 0) this.#killChild();
  }

  async #executeTask(input: Input, options: TaskOptions): Promise<Output> {
    options.signal?.throwIfAborted();
    const child = this.#child?.connected
      ? this.#child
      : (this.#child = forkEntry(this.#entry, this.#options));
    const reply = await this.#exchangeMessages(child, input, options);
    if (!reply) {
      const exitSignal = child.signalCode ?? "";
      // The signal arrived before `serveTask` began to ignore it, so the task never started.
      if (SHUTDOWN_SIGNALS.includes(exitSignal)) return this.#executeTask(input, options);
      if (exitSignal === "SIGKILL") throw new SubprocessKilledError();
      if (OUT_OF_MEMORY_SIGNALS.includes(exitSignal)) throw createOutOfMemoryError();
      throw new Error(`The subprocess exited before replying (${child.signalCode ?? child.exitCode}).`);
    }
    if ("publicError" in reply) throw new ChalklineError(reply.publicError.code, reply.publicError.message);
    if ("internalError" in reply) throw new Error("A subprocess task threw.", { cause: reply.internalError });
    this.residentBytes = reply.residentBytes;
    return reply.output;
  }

  /** Returns null if the process exits without a final reply. */
  async #exchangeMessages(
    child: ChildProcess,
    input: Input,
    { signal, onProgress }: TaskOptions,
  ): Promise<FinalReply<Output> | null> {
    const messages = on(child, "message", { signal, close: ["close"] }) as AsyncIterable<[TaskReply<Output>]>;
    // Only a busy subprocess keeps the event loop alive.
    for (const handle of [child, child.channel]) handle?.ref();
    try {
      // If the process has already exited, the `close` event reports it.
      child.send({ input }, () => {});
      for await (const [reply] of messages) {
        if (!("progress" in reply)) return reply;
        onProgress?.(reply.progress);
      }
      return null;
    } catch (error) {
      this.#killChild();
      throw signal?.aborted ? signal.reason : error;
    } finally {
      for (const handle of [child, child.channel]) handle?.unref();
    }
  }

  #killChild(): void {
    this.#child?.kill("SIGKILL");
    this.#child = null;
  }
}
