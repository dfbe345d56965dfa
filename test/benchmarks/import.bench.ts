// Times reading and importing a simulated state. `--times 10` also makes it ten times as large.
import { createReadStream, createWriteStream, mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { parseArgs } from "node:util";
import { createGzip } from "node:zlib";
import { spawnCommand } from "../testing/service.ts";
import { measureCommand, computeMedian, printTable } from "./measure.ts";

const { values: options } = parseArgs({
  options: {
    scores: { type: "string" },
    times: { type: "string", default: "1" },
    repeats: { type: "string", default: "3" },
  },
});
const directory = mkdtempSync(join(tmpdir(), "chalkline-bench-"));

function simulateState(times: number) {
  const out = join(directory, `state-${times}`);
  measureCommand([
    "simulate",
    "--schools",
    `${730 * times}`,
    "--years",
    "12",
    "--co-teaching",
    "0",
    "--out",
    out,
  ]);
  return join(out, "simulated-scores.csv");
}

/** An import reads in a process of its own. Linux's proportional size counts the code that both share once. */
function measureTreeMegabytes(pid: number | string): number {
  try {
    const [, kibibytes] = /^Pss: +(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8")) ?? [];
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [];
    const own = (Number(kibibytes ?? 0) * 1024) / 1e6;
    return [...children].reduce((total, child) => total + measureTreeMegabytes(child), own);
  } catch {
    // It has just ended.
    return 0;
  }
}

async function run(args: string[]) {
  const started = performance.now();
  const { pid, exited } = spawnCommand(args);
  let megabytes = 0;
  const sampler = setInterval(() => (megabytes = Math.max(megabytes, measureTreeMegabytes(pid))), 200);
  const { status, stdout, stderr } = await exited;
  clearInterval(sampler);
  if (status !== 0) throw new Error(stderr);
  return { stdout, megabytes, seconds: (performance.now() - started) / 1000 };
}

async function measureRuns(work: string, scores: string, args: () => string[]) {
  const runs = [];
  while (runs.length < Number(options.repeats))
    runs.push(await run([...args(), "--scores", scores, "--json"]));
  return [
    work,
    JSON.parse(runs[0].stdout).quality.tables[0].rows.toLocaleString("en-US"),
    Math.round(statSync(scores).size / 1e6),
    computeMedian(runs.map(({ seconds }) => seconds)).toFixed(1),
    Math.round(Math.max(...runs.map(({ megabytes }) => megabytes))),
  ];
}

const checkFiles = () => ["check"];
const importIntoNewStore = () => ["import", "--data", mkdtempSync(join(directory, "store-"))];

try {
  const scores = options.scores ?? simulateState(1);
  const gzipped = join(directory, "scores.csv.gz");
  await pipeline(createReadStream(scores), createGzip({ level: 1 }), createWriteStream(gzipped));
  const rows = [
    await measureRuns("check", scores, checkFiles),
    await measureRuns("check, gzipped", gzipped, checkFiles),
    await measureRuns("import into a new store", scores, importIntoNewStore),
  ];
  const times = Number(options.times);
  if (times > 1)
    rows.push(await measureRuns(`import, ${times} times as large`, simulateState(times), importIntoNewStore));
  printTable(["work", "rows", "file, MB", "seconds", "peak memory, MB"], rows);
} finally {
  rmSync(directory, { recursive: true });
}
