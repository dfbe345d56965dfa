import { ChalklineError } from "../errors/index.ts";
import { formatTestLabel, toNullableGrade, USABLE, type Column, type Panel } from "../panel/index.ts";
import type { Trace } from "../results/trace.ts";
import { ROW_STATUS, KEPT } from "./reasons.ts";
import { ExclusionTracker } from "./exclusion-tracker.ts";
import { Scale } from "./scale.ts";
import type { SubjectSettings } from "./settings.ts";

export const SCALE_CACHE_KEY = "scale";

/** The standardised scores of the outcome subject. */
export interface SubjectScores {
  readonly panel: Panel;
  readonly subject: string;
  readonly subjectCode: number;
  readonly scale: Scale;
  readonly tracker: ExclusionTracker;
}

/** Samples of several subjects from one panel can share its scale. */
export function selectSubjectScores(
  panel: Panel,
  settings: SubjectSettings,
  trace: Trace,
  sharedScale?: Scale,
): SubjectScores {
  const { scores, ids } = panel;
  const { subject } = settings;
  trace.progress({ phase: "sample", message: `Building the ${subject} sample` });
  const subjectCode = ids.subjects.indexOf(subject);
  const tracker = new ExclusionTracker(panel, subjectCode);
  if (tracker.kept === 0) {
    const available = scores.length > 0 ? ` Its subjects are: ${ids.subjects.join(", ")}.` : "";
    throw new ChalklineError("INSUFFICIENT_DATA", `The data has no ${subject} scores.${available}`);
  }
  trace.record({
    name: "select-subject",
    description: `Took the ${subject} scores as outcomes.`,
    rowsIn: scores.length,
    rowsOut: tracker.kept,
    excluded: [{ reason: "another subject", rows: scores.length - tracker.kept }],
  });

  const scale = sharedScale ?? trace.memoize(SCALE_CACHE_KEY, () => new Scale(scores, ids.subjects.length));
  excludeUnscored(panel, scale, tracker);
  for (const name of settings.enrolmentColumns)
    excludeUnenrolled(requireAttribute(scores, name, "score"), tracker);
  tracker.record(trace, {
    name: "standardise",
    description: "Standardised every valid score within its year, grade and subject.",
  });
  return { panel, subject, subjectCode, scale, tracker };
}

export function buildNoSpreadNotes({ panel, scale }: SubjectScores, subjects: readonly number[]): string[] {
  const tests = scale
    .listConstantTests()
    .filter(({ subject }) => subjects.includes(subject))
    .map(({ subject, grade, year }) =>
      formatTestLabel(panel.ids.subjects[subject], toNullableGrade(grade), year),
    );
  if (tests.length === 0) return [];
  return [
    `A test whose scores have no spread counts neither as an outcome nor as a prior score: ${tests.join("; ")}.`,
  ];
}

/** Looks up a column that a setting names. */
export function requireAttribute(
  table: { readonly attributes: ReadonlyMap<string, Column> },
  name: string,
  file: "score" | "teacher",
): Column {
  const column = table.attributes.get(name);
  if (column) return column;
  const available = [...table.attributes.keys()].join(", ") || "none";
  throw new ChalklineError(
    "INVALID_SETTINGS",
    `The ${file} file has no column "${name}" that a setting can name. It has: ${available}.`,
  );
}

function excludeUnscored({ scores }: Panel, { z }: Scale, tracker: ExclusionTracker): void {
  const { rowStatuses: statuses } = tracker;
  for (let row = 0; row < z.length; row++) {
    if (!Number.isNaN(z[row]) || statuses[row] !== KEPT) continue;
    if (scores.setAside[row] !== USABLE) tracker.set(row, scores.setAside[row]);
    else tracker.set(row, Number.isNaN(scores.score[row]) ? ROW_STATUS.noScore : ROW_STATUS.noSpread);
  }
}

function excludeUnenrolled(column: Column, tracker: ExclusionTracker): void {
  // The SGP layout writes "Enrolled School: Yes".
  const yes = column.kind === "factor" ? column.labels.map((label) => /\b(yes|y|true|1)$/i.test(label)) : [];
  for (const row of tracker.listKeptRows()) {
    const enrolled = column.kind === "factor" ? yes[column.codes[row]] : column.values[row] === 1;
    if (!enrolled) tracker.set(row, ROW_STATUS.notEnrolled);
  }
}
