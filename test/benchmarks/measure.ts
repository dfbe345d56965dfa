import { spawnSync } from "node:child_process";
import { join } from "node:path";

const COMMAND = join(import.meta.dirname, "../../apps/cli/bin/chalkline.js");

const REPORT_PEAK_MEMORY = `
  import { writeSync } from "node:fs";
  import { isMainThread } from "node:worker_threads";
  if (isMainThread) process.on("exit", () => writeSync(3, String(process.resourceUsage().maxRSS)));`;

/** Runs a program to its end, and gives its output and the seconds from start to exit. */
export function runProgram(program: string, args: string[]) {
  const started = performance.now();
  const done = spawnSync(program, args, {
    encoding: "utf8",
    stdio: ["ignore", "pipe", "pipe", "pipe"],
    maxBuffer: 1 << 30,
  });
  if (done.status !== 0) throw new Error(`${program} failed: ${done.error?.message ?? done.stderr}`);
  return { stdout: done.stdout, sideChannel: done.output[3], seconds: (performance.now() - started) / 1000 };
}

/** Runs the built command in a fresh process. */
export function measureCommand(args: string[]) {
  const preload = `data:text/javascript,${encodeURIComponent(REPORT_PEAK_MEMORY)}`;
  const { stdout, sideChannel, seconds } = runProgram("sh", [
    // A process starts with its parent's peak memory on Linux, so a small shell stands between.
    "-c",
    '"$@"; exit $?',
    "sh",
    process.execPath,
    "--import",
    preload,
    COMMAND,
    ...args,
  ]);
  return { stdout, seconds, megabytes: (Number(sideChannel) * 1024) / 1e6 };
}

export function computeMedian(values: number[]) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

export function printTable(columns: string[], rows: (string | number)[][]) {
  for (const cells of [columns, columns.map(() => "---"), ...rows]) console.log(`| ${cells.join(" | ")} |`);
}
