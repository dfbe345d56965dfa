import { open } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { LIMITS } from "../diagnostics/limits.ts";
import { DelimitedScanner, type ScanResult, type ScanPlan } from "./delimited-scanner.ts";
import type { ByteRange } from "./text-stream.ts";

/** A thread takes about as long to start and warm up as this takes to read. */
const BYTES_PER_THREAD = 20 * 2 ** 20;
const MAX_THREADS = 4;

export function computeThreadCount(bytes: number): number {
  return Math.max(1, Math.min(MAX_THREADS, availableParallelism(), Math.floor(bytes / BYTES_PER_THREAD)));
}

/**
 * Splits the file at line breaks and scans the parts in parallel. A split may fall inside a quoted cell, and a
 * worker cannot know its line numbers, so if any part fails this thread scans the rest itself. The rows and the
 * errors are therefore those of one thread.
 */
export async function scanInParallel(
  plan: ScanPlan,
  threads: number,
  onProgress?: (fraction: number) => void,
): Promise<ScanResult[]> {
  const [first, ...others] = await splitAtLineBreaks(plan, threads);
  const workers = others.map(
    (range) => new Worker(new URL("./delimited.worker.js", import.meta.url), { workerData: { plan, range } }),
  );
  const results = Promise.all(workers.map(waitForResult));
  try {
    const scanner = new DelimitedScanner(plan);
    await scanner.scan(first, onProgress);
    if (workers.length === 0) return [scanner.finish()];
    const rest = scanner.isBetweenRows ? await results : [undefined];
    if (rest.every((part) => part !== undefined)) return offsetLineNumbers([scanner.finish(), ...rest]);
    await scanner.scan({ start: first.end, end: plan.file.bytes }, onProgress);
    return [scanner.finish()];
  } finally {
    for (const worker of workers) void worker.terminate();
  }
}

function waitForResult(worker: Worker): Promise<ScanResult | undefined> {
  return new Promise((resolve) => {
    const fail = (): void => resolve(undefined);
    worker.once("message", resolve).once("error", fail).once("exit", fail);
  });
}

function offsetLineNumbers(parts: ScanResult[]): ScanResult[] {
  let linesBefore = 0;
  for (const { block, lineCount } of parts) {
    if (linesBefore > 0) for (let row = 0; row < block.line.length; row++) block.line[row] += linesBefore;
    linesBefore += lineCount;
  }
  return parts;
}

async function splitAtLineBreaks({ file, dialect }: ScanPlan, parts: number): Promise<ByteRange[]> {
  const starts = [0];
  const mainThreadExtraBytes = Math.min(BYTES_PER_THREAD, file.bytes / (2 * parts));
  const handle = await open(file.path);
  try {
    for (let part = 1; part < parts; part++) {
      const position = Math.floor(
        mainThreadExtraBytes + (part * (file.bytes - mainThreadExtraBytes)) / parts,
      );
      const { buffer } = await handle.read({ buffer: Buffer.alloc(LIMITS.rowCharacters), position });
      const lineBreak = buffer.indexOf(dialect.newline);
      if (lineBreak >= 0) starts.push(position + lineBreak + 1);
    }
  } finally {
    await handle.close();
  }
  const boundaries = [...new Set([...starts, file.bytes])];
  return boundaries.slice(1).map((end, part) => ({ start: boundaries[part], end }));
}
