import * as z from "zod";
import { ChalklineError } from "../../errors/index.ts";
import { findModel, runModel } from "../../models/index.ts";
import { type Panel, UNIT_KINDS, type UnitKind } from "../../panel/index.ts";
import {
  ENGINE_VERSION,
  getLegacySettings,
  type SourceRun,
  type StudyInput,
  type Trace,
} from "../../registry/index.ts";
import { sampleSettings, type SampleSettings } from "../../sample/index.ts";
import { throwInsufficientData } from "./skipped-analyses.ts";
import { getFileRatings, type Rating } from "./ratings.ts";

const DEFAULT_SUBJECT = "math";

export const sourceSettings = z.strictObject({
  subject: z
    .string()
    .min(1)
    .nullable()
    .default(null)
    .describe("The subject to study. If none: the given run's, or else math or the data's only one."),
  unit: z
    .enum(UNIT_KINDS)
    .meta({ id: "UnitKind" })
    .nullable()
    .default(null)
    .describe(
      "Whose effects to study. If none: the given run's, or else teachers if the scores link to any.",
    ),
  source: z
    .enum(["scores", "ratings"])
    .meta({ id: "StudySource", description: "Our estimates from scores, or an imported ratings file." })
    .nullable()
    .default(null)
    .describe("Which to study, where the data holds both and no run is given."),
});

export type SourceSettings = z.output<typeof sourceSettings>;

type Choice = Pick<SourceSettings, "subject" | "unit">;

export function requirePanel({ panel }: StudyInput): Panel {
  if (!panel) throw new ChalklineError("INVALID_INPUT", "This study needs data.");
  return panel;
}

export function shouldReadRatingsFile(
  input: StudyInput,
  source: SourceSettings["source"],
  preferred: "scores" | "ratings",
): boolean {
  const { scores, ratings } = requirePanel(input);
  if (source !== null) return source === "ratings";
  return input.runs.length === 0 && ratings !== undefined && (scores.length === 0 || preferred === "ratings");
}

export function getDefaultSubject({ ids }: Panel): string {
  return ids.subjects.length === 1 ? ids.subjects[0] : DEFAULT_SUBJECT;
}

function getDefaultUnitKind({ scores, roster }: Panel): UnitKind {
  return roster || scores.teacher?.some((teacher) => teacher >= 0) ? "teacher" : "school";
}

/** Of one subject, or of all. */
export function selectImportedRatings(panel: Panel, subject: string | null, trace: Trace): Rating[] {
  const all = getFileRatings(panel);
  const ratings = all.filter((rating) => subject === null || rating.subject === subject);
  if (ratings.length === 0) {
    const available = [...new Set(all.map((rating) => rating.subject))].join(", ") || "none";
    throwInsufficientData(
      `The ratings file has no ${subject ?? "usable"} ratings. Its subjects are: ${available}.`,
    );
  }
  const read = panel.ratings?.length ?? 0;
  trace.record({
    name: "select-ratings",
    description: `Took the imported ratings in ${subject ?? "every subject"}.`,
    rowsIn: read,
    rowsOut: ratings.length,
    excluded: [
      { reason: "set aside on import", rows: read - all.length },
      { reason: "another subject", rows: all.length - ratings.length },
    ],
  });
  return ratings;
}

/** The first of the given runs that is of the chosen subject and units. Null if none is given. */
export function findInputRun(
  { runs }: StudyInput,
  { subject, unit }: Choice,
  trace: Trace,
): SourceRun | null {
  if (runs.length === 0) return null;
  const run = runs.find(
    ({ result }) =>
      result.subject === (subject ?? result.subject) && result.unitKind === (unit ?? result.unitKind),
  );
  if (run) return recordRun(run, trace);
  const inputRun = runs.map(({ model, result }) => `${model} in ${result.subject}`).join(", ");
  throw new ChalklineError(
    "INVALID_SETTINGS",
    `The study is of ${unit ?? "unit"}s in ${subject ?? "any subject"}, but was given ${inputRun}.`,
  );
}

/** The given run, or else a fit of the annual model with its defaults. */
export function resolveAnnualRun(input: StudyInput, choice: Choice, trace: Trace): SourceRun {
  const panel = requirePanel(input);
  const subject = choice.subject ?? getDefaultSubject(panel);
  return (
    findInputRun(input, choice, trace) ??
    fitRun(`${choice.unit ?? getDefaultUnitKind(panel)}-year`, input, { subject }, trace)
  );
}

/** The same model with some settings changed. It is fitted unless it is among the given runs. */
export function rerun(input: StudyInput, run: SourceRun, changes: object, trace: Trace): SourceRun {
  const settings = findModel(run.model).settings.parse({ ...run.settings, ...changes });
  const inputRun = input.runs.find(
    (other) => other.model === run.model && JSON.stringify(other.settings) === JSON.stringify(settings),
  );
  return inputRun ? recordRun(inputRun, trace) : fitRun(run.model, input, settings, trace);
}

export function fitRun(model: string, input: StudyInput, settings: object, trace: Trace): SourceRun {
  const legacySettings = getLegacySettings(findModel(model), input.engineVersion ?? ENGINE_VERSION);
  const run = runModel(model, requirePanel(input), { ...legacySettings, ...settings }, trace.progress);
  trace.record({
    name: "fit-model",
    description: `Fitted ${describeRun(run)}.`,
    rowsIn: run.rows.read,
    rowsOut: run.rows.used,
    excluded: run.rows.exclusions,
    details: { estimates: run.result.estimates.length },
  });
  return run;
}

export function recordRun(run: SourceRun, trace: Trace): SourceRun {
  const { length } = run.result.estimates;
  trace.record({
    name: "read-run",
    description: `Read ${describeRun(run)}.`,
    rowsIn: length,
    rowsOut: length,
  });
  return run;
}

/** Its model and subject, and the settings that are not the defaults of `engineVersion`. */
export function describeRun(
  { model, settings, result }: SourceRun,
  engineVersion: string = ENGINE_VERSION,
): string {
  const definition = findModel(model);
  const defaults = definition.settings.parse(getLegacySettings(definition, engineVersion));
  const changed = Object.entries(settings)
    .filter(([name, value]) => name !== "subject" && JSON.stringify(value) !== JSON.stringify(defaults[name]))
    .map(([name, value]) => `${name} ${JSON.stringify(value).replaceAll('"', "")}`);
  return `${model} in ${result.subject}${changed.length > 0 ? ` with ${changed.join(", ")}` : ""}`;
}

/** The rules by which a run chose its students and their controls. */
export function getSampleSettings({ settings }: SourceRun): SampleSettings {
  return z.object(sampleSettings.shape).parse(settings);
}

/** The subjects of a run. A composite run has several. */
export function listRunSubjects({ result }: SourceRun, { ids }: Panel): readonly string[] {
  return ids.subjects.includes(result.subject)
    ? [result.subject]
    : result.subject === "all"
      ? ids.subjects
      : result.subject.split("+");
}
