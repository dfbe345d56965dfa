import * as z from "zod";
import { ChalklineError } from "../../errors/index.ts";
import type { Panel, UnitKind } from "../../panel/index.ts";
import type { Trace } from "../../results/trace.ts";
import { requireRows } from "../../sample/index.ts";
import { sumBy } from "../../statistics/index.ts";
import { summariseTestErrors } from "../../test-error/index.ts";
import { annualDetails, type AnnualDetails } from "../annual/details.ts";
import { fitAnnual, type AnnualFit } from "../annual/fit.ts";
import { schoolYearSettings, teacherYearSettings, type AnnualSettings } from "../annual/settings.ts";
import { fitToDate, buildNoSignalNotes } from "../annual/to-date.ts";
import type { ModelDefinition, ModelFit } from "../common/model-fit.ts";
import { shrinkEffects } from "../common/shrinkage.ts";
import { combineEffects } from "./combine.ts";
import { labelOmittedSubjects } from "./omitted-subjects.ts";

const EVERY_SUBJECT = "all";

const subject = z
  .string()
  .min(1)
  .default(EVERY_SUBJECT)
  .describe(`The subjects to combine: "${EVERY_SUBJECT}", or names joined by "+", such as "math+reading".`);
const listOmittedSubjects = z
  .boolean()
  .default(true)
  .describe("Label each row with the subjects in which its unit had scores but no result.");
const teacherSettings = teacherYearSettings.extend({ subject, listOmittedSubjects });
const schoolSettings = schoolYearSettings.extend({ subject, listOmittedSubjects });

export const teacherComposite: ModelDefinition<typeof teacherSettings, AnnualDetails> = {
  name: "teacher-composite",
  title: "Teachers across subjects",
  description:
    "A teacher's annual effects combined over subjects and grades, with errors that allow for shared students.",
  unitKind: "teacher",
  settings: teacherSettings,
  details: annualDetails,
  addedColumns: ["omittedSubjects"],
  presentation: { priority: 7, isForecast: false, sections: ["cells"] },
  fit: (panel, settings, trace) => fitComposite(panel, "teacher", settings, trace),
};

export const schoolComposite: ModelDefinition<typeof schoolSettings, AnnualDetails> = {
  name: "school-composite",
  title: "Schools across subjects",
  description:
    "A school's annual effects combined over subjects and grades, with errors that allow for shared students.",
  unitKind: "school",
  settings: schoolSettings,
  details: annualDetails,
  addedColumns: ["omittedSubjects"],
  presentation: { priority: 6, isForecast: false, sections: ["cells"] },
  fit: (panel, settings, trace) => fitComposite(panel, "school", settings, trace),
};

export const districtComposite: ModelDefinition<typeof schoolSettings, AnnualDetails> = {
  name: "district-composite",
  title: "Districts across subjects",
  description:
    "A district's annual effects combined over subjects and grades, with errors that allow for shared students.",
  unitKind: "district",
  settings: schoolSettings,
  details: annualDetails,
  addedColumns: ["omittedSubjects"],
  presentation: { priority: 9, isForecast: false, sections: ["cells"] },
  fit: (panel, settings, trace) => fitComposite(panel, "district", settings, trace),
};

function fitComposite(
  panel: Panel,
  unitKind: UnitKind,
  settings: AnnualSettings & { readonly listOmittedSubjects: boolean },
  trace: Trace,
): ModelFit<AnnualDetails> {
  const fits: AnnualFit[] = [];
  for (const name of chooseSubjects(panel, settings.subject))
    fits.push(
      fitAnnual(panel, unitKind, { ...settings, subject: name }, trace, fits.at(0)?.block.sample.scale),
    );
  const samples = fits.map(({ block }) => block.sample);
  requireRows(samples);

  const parts = fits.flatMap(({ effects }) => effects);
  const years = Array.from(
    Map.groupBy(parts, ({ year }) => year ?? 0),
    ([year, ofYear]) => {
      const raws = Array.from(Map.groupBy(ofYear, ({ unit }) => unit).values(), combineEffects);
      return { year, raws, ...shrinkEffects(raws) };
    },
  ).sort((a, b) => a.year - b.year);
  const raws = years.flatMap((year) => year.raws);
  trace.record({
    name: "combine",
    description: `Averaged each ${unitKind}'s unshrunk effects in a year over subjects and grades, then shrank the average.`,
    rowsIn: parts.length,
    rowsOut: raws.length,
  });

  const toDate = fitToDate(raws, trace, settings.windowYears);
  const effects = [...years.flatMap((year) => year.effects), ...toDate.effects];
  if (settings.listOmittedSubjects) labelOmittedSubjects(effects, samples, unitKind);
  const cells = years.map(({ year, raws: units, signal, noise }) => ({
    subject: settings.subject,
    year,
    grade: null,
    students: sumBy(units, ({ students }) => students),
    units: units.length,
    signal,
    noise,
    correctedForTestError: fits.some((fit) =>
      fit.cells.some((cell) => cell.year === year && cell.correctedForTestError),
    ),
  }));
  const emptySubjects = samples
    .filter(({ tracker }) => tracker.kept === 0)
    .map((sample) => `No ${sample.subject} score could be counted.`);
  return {
    effects,
    samples,
    blocks: fits.map(({ block }) => block),
    coverage: { span: "year", byGrade: false, leadYears: 1 },
    summary: {
      ...summariseTestErrors(fits.flatMap(({ testErrors }) => testErrors)),
      cells,
      variances: toDate.variances,
      windowYears: settings.windowYears,
      coefficients: fits.flatMap(({ coefficients }) => coefficients),
      droppedTerms: fits.flatMap(({ droppedTerms }) => droppedTerms),
      notes: [
        ...emptySubjects,
        ...fits.flatMap(({ notes }) => notes),
        ...buildNoSignalNotes(cells),
        ...toDate.notes,
      ],
    },
  };
}

function chooseSubjects({ ids, scores }: Panel, requested: string): string[] {
  if (requested !== EVERY_SUBJECT)
    return [...new Set(requested.split("+").map((name) => name.trim()))].sort();
  if (scores.length === 0) throw new ChalklineError("INSUFFICIENT_DATA", "The data has no scores.");
  return ids.subjects.filter((_, code) => scores.subject.includes(code));
}
