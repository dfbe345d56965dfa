import { Subprocess, type TaskOptions } from "./subprocess.ts";

/** Starting a process takes longer than a district's fit, so a small one is kept briefly for reuse. */
const MAX_IDLE_BYTES = 400e6;
const IDLE_TIMEOUT_MILLISECONDS = 3000;

interface IdleSubprocess {
  readonly entryUrl: string;
  readonly subprocess: Subprocess<unknown, unknown>;
  readonly timer: NodeJS.Timeout;
}

const idleSubprocesses = new Set<IdleSubprocess>();

function acquireSubprocess(entry: URL): Subprocess<unknown, unknown> {
  const idle = idleSubprocesses.values().find(({ entryUrl }) => entryUrl === entry.href);
  if (!idle) return new Subprocess(entry);
  clearTimeout(idle.timer);
  idleSubprocesses.delete(idle);
  return idle.subprocess;
}

function releaseSubprocess(entry: URL, subprocess: Subprocess<unknown, unknown>): void {
  if (subprocess.residentBytes >= MAX_IDLE_BYTES) return subprocess.close();
  const timer = setTimeout(() => {
    idleSubprocesses.delete(idle);
    subprocess.close();
  }, IDLE_TIMEOUT_MILLISECONDS).unref();
  const idle = { entryUrl: entry.href, subprocess, timer };
  idleSubprocesses.add(idle);
}

/** Runs the task of `entry` once, in a pooled `Subprocess`. The task must keep no state between inputs. */
export async function runInSubprocess<Input, Output>(
  entry: URL,
  input: Input,
  options?: TaskOptions,
): Promise<Output> {
  const subprocess = acquireSubprocess(entry);
  try {
    const output = await subprocess.runTask(input, options);
    releaseSubprocess(entry, subprocess);
    return output as Output;
  } catch (error) {
    subprocess.close();
    throw error;
  }
}
