import { existsSync, readFileSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { getCommandOutput, spawnCommand, startCommand } from "../testing/service.ts";

const CASES = join(import.meta.dirname, "../../../shared/cases");
const directory = await mkdtemp(join(tmpdir(), "chalkline-cases-"));
const store = ["--data", join(directory, "store")];
const server = await startCommand(["serve", "--port", "0", ...store]);
afterAll(() => server.stop().then(() => rm(directory, { recursive: true })));

const runJson = async (...args: string[]) => JSON.parse(await getCommandOutput([...args, "--json"]));

interface Case {
  /** The input, as `directory/file`. A roster beside a score file is given with it. */
  readonly file: string;
  /** What the command and the upload say without `flags`. */
  readonly rejection?: RegExp;
  readonly flags?: string[];
  /** A clean file that must give the same results. */
  readonly twin?: string;
  readonly subject?: string;
  readonly warning?: RegExp;
  /** Facts of the quality report. */
  readonly quality?: object;
}

/** The cases share a store, and reuse school codes for different students. */
const STATEWIDE_IDS = ["--ids", "statewide"];
const CLEAN = "subject-names/expected.csv";
const INPUT_CASES: Case[] = [
  {
    file: "three-terms/scores.csv",
    rejection: /--term spring/,
    flags: ["--term", "spring"],
    twin: "three-terms/expected.csv",
  },
  { file: "language-arts-merged/scores.csv", subject: "reading", twin: "language-arts-merged/expected.csv" },
  { file: "one-id-same-grade/scores.csv", warning: /shared student id: 72/ },
  { file: "stray-score/scores.csv", warning: /\(score off the scale: 1\)/ },
  { file: "subject-names/scores.csv", twin: CLEAN },
  { file: "subject-names/map.csv", twin: CLEAN },
  { file: "roster-subject/scores.csv", twin: CLEAN },
  {
    file: "unit-id-zeros/scores.csv",
    rejection: /--leading-zeros/,
    flags: ["--leading-zeros", "ignore"],
    quality: { teachers: 24, schools: 4 },
  },
  {
    file: "co-teacher-cell/scores.csv",
    rejection: /--teacher-lists/,
    flags: ["--teacher-lists", "split"],
    quality: { teachers: 25 },
  },
  {
    file: "roster-start-year/scores.csv",
    rejection: /a year later/,
    flags: ["--roster-year-offset", "1"],
    quality: {
      matches: expect.arrayContaining([expect.objectContaining({ name: "scores-in-roster", rate: 1 })]),
    },
  },
  { file: "lunch-codes/scores.csv", twin: "lunch-codes/expected.csv" },
  { file: "instructor-status/roster.csv", warning: /not enrolled with the teacher: 1/ },
  { file: "score-codes/scores.csv", warning: /\* \(10\), ABS \(10\), MED \(10\)/ },
  { file: "ratings-all-grades/ratings.csv", twin: "ratings-all-grades/expected.csv" },
  { file: "ratings-all-grades/labelled.csv", twin: "ratings-all-grades/expected.csv" },
  {
    file: "ratings-districts/ratings.csv",
    rejection: /--ids local/,
    flags: ["--ids", "local"],
    twin: "ratings-districts/expected.csv",
  },
  { file: "ratings-suppressed/ratings.csv", warning: /read as no estimate: \* \(\d+\)/ },
  { file: "many-columns/scores.csv", quality: { tables: [{ usable: 20 }] } },
  { file: "mmddyyyy-dates/scores.csv", twin: CLEAN },
  { file: "sgp-terms/scores.csv", quality: { tables: [{ usable: 2880 }], students: 800 } },
  { file: "windows-1252/scores.csv", twin: CLEAN },
];

function getFileFlags(file: string): string[] {
  const path = join(CASES, file);
  if (file.startsWith("ratings")) return ["--ratings", path];
  if (file.endsWith("roster.csv")) return ["--scores", join(CASES, CLEAN), "--roster", path];
  const roster = join(path, "../roster.csv");
  return ["--scores", path, ...(existsSync(roster) ? ["--roster", roster] : [])];
}

/** The estimates of a score file, or the stability correlations of a ratings file. */
async function computeResults(flags: string[], subject = "math") {
  if (flags[0] === "--ratings") {
    const { correlations } = await runJson("study", "stability", ...flags);
    return correlations.map(({ r, pairs }: { r: number; pairs: number }) => [r.toFixed(9), pairs]);
  }
  const output = await mkdtemp(join(directory, "run-"));
  await getCommandOutput([
    "estimate",
    "--model",
    "teacher-year",
    "--subject",
    subject,
    ...flags,
    "--out",
    output,
  ]);
  return readFileSync(join(output, "estimates.csv"), "utf8");
}

test.each(INPUT_CASES)(
  "$file",
  async ({ file, rejection, flags = [], twin, subject, warning, quality = {} }) => {
    const files = getFileFlags(file);
    if (rejection !== undefined) {
      await expect(runJson("check", ...files)).rejects.toThrow(rejection);
      await expect(runJson("import", ...files, ...store)).rejects.toThrow(rejection);
    }
    const checked = await runJson("check", ...files, ...flags);
    const idScope = flags.includes("--ids") ? [] : STATEWIDE_IDS;
    expect((await runJson("import", ...files, ...flags, ...idScope, ...store)).quality).toEqual(
      checked.quality,
    );
    expect(checked.quality).toMatchObject(quality);
    if (warning !== undefined) expect(checked.quality.warnings.join("\n")).toMatch(warning);
    if (twin !== undefined)
      expect(await computeResults([...files, ...flags], subject)).toEqual(
        await computeResults(getFileFlags(twin), subject),
      );
  },
);

test("header-hint", async () => {
  for (const command of [["check"], ["import", ...store]]) {
    const result = runJson(...command, ...getFileFlags("header-hint/scores.csv"));
    await expect(result).rejects.toThrow(/column year is missing\.(?! The nearest header is "School)/);
  }
});

const fitFile = (file: string, formula: string, ...flags: string[]) =>
  runJson("fit", join(CASES, file), "--formula", formula, ...flags);

test("fit-text-in-integers", async () => {
  const formula = "y ~ prior + (1|school)";
  await expect(fitFile("fit-text-in-integers/data.csv", formula)).rejects.toThrow(/"ABS".*7 such cells/);
  const { fixed } = await fitFile("fit-text-in-integers/data.csv", formula, "--missing-code", "ABS");
  expect(fixed).toEqual((await fitFile("fit-text-in-integers/expected.csv", formula)).fixed);
});

test("fit-missing-condition", async () => {
  expect((await fitFile("fit-missing-condition/data.csv", "y ~ I(x>0 & w>0) + (1|g)")).observations).toBe(
    547,
  );
});

test("run shows the dataset's warnings", async () => {
  const { id } = await runJson(
    "import",
    ...getFileFlags("stray-score/scores.csv"),
    ...STATEWIDE_IDS,
    ...store,
  );
  const { stderr } = await spawnCommand(["run", id, "--model", "teacher-year", ...store]).exited;
  expect(stderr).toMatch(/warning: Set aside 1 score as off the test's scale/);
});
