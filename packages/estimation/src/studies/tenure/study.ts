import { ChalklineError } from "../../errors/index.ts";
import type { StudyDefinition, StudyInput, Trace } from "../../registry/index.ts";
import { loadAnnualResults, type AnnualResults } from "../common/annual.ts";
import { SkippedAnalyses } from "../common/skipped-analyses.ts";
import { sortDistinct, findTeacherCodes } from "../common/staff.ts";
import { formatPercent } from "../common/tables.ts";
import { measurePersistence, Split, SPLIT_METHODS } from "../persistence/split.ts";
import { buildClassrooms } from "./classrooms.ts";
import { buildCredentialTerms } from "./credentials.ts";
import { describeStudents, describeTeachers } from "./descriptions.ts";
import { computeExpectedGains } from "./expected-gains.ts";
import { replayRule } from "./replay.ts";
import {
  tenureResult,
  tenureSettings,
  type Description,
  type TenureResult,
  type TenureSettings,
} from "./schema.ts";
import { analyseStudents, type StudentFindings } from "./students.ts";
import { buildTenureTables } from "./tables.ts";

const NO_STUDENTS: StudentFindings = { regressions: [], predictionErrors: null, robustness: [] };

export const tenure: StudyDefinition<typeof tenureSettings, typeof tenureResult> = {
  name: "tenure",
  title: "Tenure",
  description:
    "What removing the lowest-rated teachers would gain, and how many of them would be removed in error.",
  needsData: true,
  settings: tenureSettings,
  result: tenureResult,
  run: runTenure,
  tables: buildTenureTables,
};

function runTenure(input: StudyInput, settings: TenureSettings, trace: Trace): TenureResult {
  const annual = loadAnnualResults(input, { ...settings, unit: "teacher" }, trace);
  const { panel, run, unitKind, subject, labels, histories } = annual;
  if (run && run.model !== "teacher-year")
    throw new ChalklineError(
      "INVALID_SETTINGS",
      `The tenure study reads a teacher-year run, not a ${run.model} run.`,
    );
  const { cut, window } = settings;
  const cuts = sortDistinct([cut, ...settings.otherCuts]);
  const windows = sortDistinct([window, ...settings.otherWindows]);
  const skipped = new SkippedAnalyses();

  const persistence = measurePersistence(histories, settings);
  const splits = skipped.attemptEach("expected", SPLIT_METHODS, (method) => new Split(persistence, method));
  const horizons = sortDistinct(settings.horizons);
  const expected = splits.flatMap((split) =>
    windows.flatMap((years) => computeExpectedGains(split, years, cuts, horizons)),
  );
  const replay = skipped.attempt("replay", () => replayRule(panel, histories, cuts, settings));
  trace.record({
    name: "apply-rule",
    description:
      "Worked out each rule's gain from the variance split, and replayed it on teachers seen before and after tenure.",
    rowsIn: histories.length,
    rowsOut: replay?.all.count ?? 0,
    excluded: [
      {
        reason: "not seen both in their first years and with tenure",
        rows: histories.length - (replay?.all.count ?? 0),
      },
    ],
    details: { seed: settings.seed },
  });

  const linked = run && buildClassrooms(panel, run, settings);
  const classrooms = linked && linked.rows.length > 0 ? linked : null;
  if (!classrooms)
    for (const part of Object.keys(NO_STUDENTS))
      skipped.record(part, `This needs students' scores${run ? " in the same subject a year earlier" : ""}.`);
  const findings = {
    unitKind,
    subject,
    labels,
    cut,
    window,
    descriptions: [
      ...(classrooms ? describeStudents(classrooms) : []),
      ...describeLatestTeachers(annual, settings),
    ],
    splits: splits.map((split) => split.describe(windows)),
    expected,
    replay,
    ...(run && classrooms ? analyseStudents(input, run, classrooms, settings, skipped, trace) : NO_STUDENTS),
    missing: skipped.missing,
  };
  return { meaning: describeResult(findings), ...findings };
}

function describeLatestTeachers(
  { panel, histories }: AnnualResults,
  settings: TenureSettings,
): Description[] {
  const latest = histories.map((history) => history[history.length - 1]);
  const lastYear = latest.reduce((last, { year }) => Math.max(last, year), -Infinity);
  const ratings = latest.filter(({ year }) => year === lastYear);
  const teachers = Int32Array.from(findTeacherCodes(panel, ratings));
  return describeTeachers(
    ratings,
    buildCredentialTerms(
      panel,
      teachers,
      teachers.map(() => lastYear),
      settings,
    ),
  );
}

function describeResult({
  cut,
  window,
  expected,
}: Pick<TenureResult, "cut" | "window" | "expected">): string {
  const rule = expected.find((item) => item.cut === cut && item.window === window);
  if (!rule)
    return "Too few teachers have results over several years to say what removing the lowest rated would do.";
  const ends = new Set([rule.gains[0], rule.gains[rule.gains.length - 1]]);
  const gains = Array.from(
    ends,
    ({ years, gain }) => `${gain.value.toFixed(3)} after ${years} ${years === 1 ? "year" : "years"}`,
  );
  return (
    `Removing the lowest ${formatPercent(cut)} on ${window}-year estimates would raise the mean effect of those who stay, ` +
    `in standard deviations of student scores, by ${gains.join(" and ")}. ` +
    `Of those removed, ${formatPercent(rule.wronglyRemoved.value)} would in truth be lastingly above that cut.`
  );
}
