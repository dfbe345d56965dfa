// Times a simulated state from its files to published results, on the embedded store.
// `--baseline DIRECTORY` names a built checkout of version 0.1.0, which does the same work in 17 commands.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { computeMedian, measureCommand, printTable, runProgram } from "./measure.ts";

const { values: options } = parseArgs({
  options: {
    scores: { type: "string" },
    schools: { type: "string", default: "730" },
    baseline: { type: "string" },
    repeats: { type: "string", default: "3" },
  },
});
const directory = mkdtempSync(join(tmpdir(), "chalkline-bench-"));
const store = join(directory, "store");

const SUBJECT_MODELS = ["teacher-year", "school-year", "school-cohort"];
const RUNS = [
  ...SUBJECT_MODELS.flatMap((model) => ["math", "reading"].map((subject) => ({ model, subject }))),
  ...["teacher-composite", "school-composite"].map((model) => ({ model, subject: "all" })),
];

function simulateState(districtCount: number) {
  const out = join(directory, `districts-${districtCount}`);
  const size = ["--schools", options.schools, "--years", "12", "--districts", String(districtCount)];
  measureCommand(["simulate", ...size, "--co-teaching", "0", "--out", out]);
  return join(out, "simulated-scores.csv");
}

function writePlan() {
  const path = join(directory, "plan.json");
  // Without `firstGrade`, a release fits every grade band of the data.
  const models = RUNS.map(({ model, subject }) => ({
    model,
    settings: { subject, ...(model === "school-cohort" && { firstGrade: 3 }) },
  }));
  writeFileSync(path, JSON.stringify({ models }));
  return path;
}

function runCommand(checkout: string, ...args: string[]) {
  const command = join(checkout, "apps/cli/bin/chalkline.js");
  const { stdout, seconds } = runProgram(process.execPath, [command, ...args, "--data", store, "--json"]);
  return { ...JSON.parse(stdout), seconds };
}

const sumValues = (values: number[]) => values.reduce((total, value) => total + value);

/** Returns a row of the table, and deletes the store. */
function finishMeasurement(runCount: number, seconds: number[]) {
  const megabytes = (1024 * parseInt(runProgram("du", ["-sk", store]).stdout)) / 1e6;
  rmSync(store, { recursive: true });
  return [runCount, ...seconds, sumValues(seconds), megabytes];
}

function measureRelease(importArgs: string[], planArgs: string[]) {
  const checkout = join(import.meta.dirname, "../..");
  const imported = runCommand(checkout, "import", ...importArgs);
  const created = runCommand(checkout, "release", "create", imported.id, "--name", "Benchmark", ...planArgs);
  const published = runCommand(checkout, "release", "publish", created.id);
  return finishMeasurement(created.runs.length, [imported.seconds, created.seconds, published.seconds]);
}

function measureBaseline(checkout: string, scores: string) {
  const imported = runCommand(checkout, "import", "--scores", scores);
  const runs = RUNS.map(({ model, subject }) =>
    runCommand(checkout, "run", imported.id, "--model", model, "--subject", subject),
  );
  const publications = runs.map(({ id }) => runCommand(checkout, "publish", id));
  const seconds = [[imported], runs, publications].map((step) => sumValues(step.map((one) => one.seconds)));
  return finishMeasurement(runs.length, seconds);
}

try {
  const { baseline } = options;
  const scores = options.scores ?? simulateState(1);
  const defaultPlanImport = options.scores
    ? ["--scores", scores]
    : ["--scores", simulateState(Math.ceil(Number(options.schools) / 20)), "--ids", "statewide"];
  const cases = Object.entries({
    ...(baseline && { "0.1.0, run by run": () => measureBaseline(baseline, scores) }),
    "a release of eight runs": () => measureRelease(["--scores", scores], ["--plan", writePlan()]),
    "a release of the default plan": () => measureRelease(defaultPlanImport, []),
  });
  // The cases take turns, since the machine's speed drifts.
  const repeats = Array.from({ length: Number(options.repeats) }, () =>
    cases.map(([, measure]) => measure()),
  );
  printTable(
    ["work", "runs", "import, s", "fit and store, s", "publish, s", "files to published, s", "store, MB"],
    cases.map(([name], index) => [
      name,
      ...repeats[0][index].map((_, column) =>
        Number(computeMedian(repeats.map((rows) => rows[index][column])).toFixed(1)),
      ),
    ]),
  );
} finally {
  rmSync(directory, { recursive: true });
}
