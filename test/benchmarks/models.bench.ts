// Times each model through the command, beside lme4 and fixest where they are installed.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { measureCommand, computeMedian, printTable } from "./measure.ts";
import { hasPeers, SHARED, simulatePeersState, timePeer } from "./peers.ts";

/** The model, the peer's work if there is one, and the settings. */
const MODEL_CASES: Record<string, [string, string?, object?]> = {
  "teacher-hlm": ["teacher-hlm", "teacher-hlm"],
  "teacher-layered": ["teacher-layered"],
  "teacher-year": ["teacher-year", "teacher-year"],
  "all-scores": ["teacher-year", undefined, { priorScores: "all" }],
  "school-cohort": ["school-cohort", "school-cohort"],
  "school-year": ["school-year"],
  "teacher-drift": ["teacher-drift"],
};
const REGRESSION = "score ~ grade + subject | student_id + teacher_id";
const REPEAT_THRESHOLD_SECONDS = 30;
const CROSSED_FITS = [
  ["star.csv", "math ~ gr + sx * eth + cltype + (1 + yrs | id) + (1 | tch) + (1 + yrs | sch)"],
  ["insteval.csv.gz", "y ~ service + (1 | s) + (1 | d) + (1 | dept)"],
];

const { values: options } = parseArgs({
  options: {
    schools: { type: "string", default: "730" },
    seed: { type: "string", default: "1" },
    repeats: { type: "string", default: "5" },
    scores: { type: "string" },
    only: { type: "string", multiple: true },
    alone: { type: "boolean", default: false },
  },
});
const withPeers = hasPeers && !options.alone;
const directory = mkdtempSync(join(tmpdir(), "chalkline-bench-"));

function simulateState() {
  if (options.scores) return options.scores;
  if (hasPeers) return simulatePeersState(directory, Number(options.schools), Number(options.seed));
  const settings = [
    "--schools",
    options.schools,
    "--seed",
    options.seed,
    "--years",
    "12",
    "--co-teaching",
    "0",
  ];
  measureCommand(["simulate", ...settings, "--out", directory]);
  return join(directory, "simulated-scores.csv");
}

function measureRow(
  work: string,
  args: string[],
  readSummary: (stdout: string) => string,
  peerArgs?: string[],
) {
  console.error(`Timing ${work}`);
  // Runs are interleaved, since a shared machine's speed drifts. Slow work runs only once.
  let peerSeconds = 0;
  const timePeerOnce = () => {
    if (!withPeers || !peerArgs || peerSeconds > REPEAT_THRESHOLD_SECONDS) return [];
    const times = timePeer(peerArgs);
    peerSeconds = times.total;
    return [times];
  };
  const measureOnce = () => {
    const run = measureCommand(args);
    const { fit, total, write = 0 } = JSON.parse(readSummary(run.stdout)).seconds;
    // The peers' clock leaves out the start of R, and they write no files.
    return { ...run, fit, toEffects: total - write, peer: timePeerOnce() };
  };
  const runs = [measureOnce()];
  while (runs.length < Number(options.repeats) && runs[0].seconds < REPEAT_THRESHOLD_SECONDS)
    runs.push(measureOnce());
  const fit = computeMedian(runs.map((run) => run.fit));
  const whole = computeMedian(runs.map((run) => run.seconds));
  const toEffects = computeMedian(runs.map((run) => run.toEffects));
  const peers = runs.flatMap((run) => run.peer);
  const formatPeerRatio = (part: "fit" | "total", ownSeconds: number) => {
    const peerPartSeconds = computeMedian(peers.map((times) => times[part]));
    return peers.length === 0
      ? ""
      : `${peerPartSeconds.toFixed(1)} s, ${(peerPartSeconds / ownSeconds).toFixed(1)}×`;
  };
  const megabytes = Math.max(...runs.map((run) => run.megabytes)).toFixed(0);
  return [
    work,
    `${fit.toFixed(2)} s`,
    formatPeerRatio("fit", fit),
    `${toEffects.toFixed(2)} s`,
    formatPeerRatio("total", toEffects),
    `${whole.toFixed(2)} s`,
    `${megabytes} MB`,
  ];
}

try {
  if (!hasPeers)
    console.error("lme4 and fixest are not set up, so only Chalkline is timed. See docs/benchmarks.md.");
  const scores = simulateState();
  const out = join(directory, "out");
  const settingsFile = join(directory, "settings.json");
  const isSelected = (work: string) => options.only?.includes(work) ?? true;
  const rows = [];
  for (const [work, [model, peerWork, settings = {}]] of Object.entries(MODEL_CASES)) {
    if (!isSelected(work)) continue;
    writeFileSync(settingsFile, JSON.stringify(settings));
    const args = ["estimate", "--model", model, "--settings", settingsFile, "--scores", scores, "--out", out];
    const readSummary = () => readFileSync(join(out, "summary.json"), "utf8");
    rows.push(measureRow(work, args, readSummary, peerWork ? [peerWork, scores] : undefined));
  }
  if (isSelected("regression")) {
    const args = ["fit", scores, "--formula", REGRESSION, "--cluster", "school_id", "--json"];
    rows.push(measureRow("regression", args, String, ["regression", scores, REGRESSION, "school_id"]));
  }
  for (const [name, formula] of hasPeers && isSelected("crossed") ? CROSSED_FITS : []) {
    const file = join(SHARED, "data", name);
    rows.push(
      measureRow(name, ["fit", file, "--formula", formula, "--json"], String, ["fit", file, formula]),
    );
  }
  printTable(
    ["work", "fit", "peer's, ratio", "file to effects", "peer's, ratio", "whole command", "peak memory"],
    rows,
  );
} finally {
  rmSync(directory, { recursive: true });
}
