// Usage: npm run bench -- reports [--schools N,N] [--years N].
// Times `release reports` on simulated districts of increasing size, with the default plan.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { getCommandOutput } from "../testing/service.ts";
import { Site } from "../testing/site.ts";
import { printTable } from "./measure.ts";

const SAMPLE_INTERVAL_MILLISECONDS = 1000;
const QUARTERS = [1, 2, 3, 4];

const { values: options } = parseArgs({
  options: { schools: { type: "string", default: "73,730" }, years: { type: "string", default: "12" } },
});

/** The resident memory of a process and its children, which include those that render. */
function measureMegabytes(pid: number) {
  return execFileSync("ps", ["-A", "-o", "pid=,ppid=,rss="], { encoding: "utf8" })
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/\s+/).map(Number))
    .filter(([ownId, parentId]) => ownId === pid || parentId === pid)
    .reduce((total, [, , kibibytes]) => total + (kibibytes * 1024) / 1e6, 0);
}

async function measureRendering(site: Site, releaseId: string, outputDirectory: string) {
  const samples: number[] = [];
  const startTime = performance.now();
  const { pid, exited } = site.spawn("release", "reports", releaseId, "--out", outputDirectory);
  const timer = setInterval(() => samples.push(measureMegabytes(pid)), SAMPLE_INTERVAL_MILLISECONDS);
  const { status, stderr } = await exited;
  clearInterval(timer);
  if (status !== 0) throw new Error(stderr);
  const seconds = (performance.now() - startTime) / 1000;
  const sizes = readdirSync(outputDirectory).map((name) => statSync(join(outputDirectory, name)).size);
  const meanKilobytes = sizes.reduce((total, size) => total + size) / sizes.length / 1000;
  const peaks = QUARTERS.map((quarter) =>
    Math.max(
      0,
      ...samples.slice((samples.length * (quarter - 1)) / 4, (samples.length * quarter) / 4),
    ).toFixed(0),
  );
  return [
    sizes.length,
    seconds.toFixed(1),
    (sizes.length / seconds).toFixed(1),
    peaks.join(", "),
    meanKilobytes.toFixed(0),
  ];
}

async function measureReports(schoolCount: string) {
  const directory = mkdtempSync(join(tmpdir(), "chalkline-bench-"));
  const site = new Site({ directory: join(directory, "store") });
  try {
    const size = [`--schools=${schoolCount}`, `--years=${options.years}`];
    await getCommandOutput(["simulate", ...size, "--co-teaching=0", "--districts=4", `--out=${directory}`]);
    const dataset = await site.getJson(
      "import",
      "--scores",
      join(directory, "simulated-scores.csv"),
      "--ids",
      "statewide",
    );
    const release = await site.getJson("release", "create", dataset.id, "--name", "Benchmark");
    await site.getOutput("release", "publish", release.id);
    return [schoolCount, ...(await measureRendering(site, release.id, join(directory, "reports")))];
  } finally {
    rmSync(directory, { recursive: true });
  }
}

printTable(
  [
    "schools",
    "PDFs",
    "s",
    "PDFs a second (target 20)",
    "all processes' peak memory in each quarter, MB",
    "mean kB",
  ],
  await Array.fromAsync(options.schools.split(","), measureReports),
);
