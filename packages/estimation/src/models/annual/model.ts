import type { Panel, UnitKind } from "../../panel/index.ts";
import type { Trace } from "../../results/trace.ts";
import { requireRows } from "../../sample/index.ts";
import { summariseTestErrors } from "../../test-error/index.ts";
import type { ModelDefinition, ModelFit } from "../common/model-fit.ts";
import { annualDetails, type AnnualDetails } from "./details.ts";
import { fitAnnual } from "./fit.ts";
import { schoolYearSettings, teacherYearSettings, type AnnualSettings } from "./settings.ts";
import { fitToDate, buildNoSignalNotes } from "./to-date.ts";

export const teacherYear: ModelDefinition<typeof teacherYearSettings, AnnualDetails> = {
  name: "teacher-year",
  title: "Teachers by year",
  description:
    "A teacher's effect in each grade and year, with co-teaching by share, and a multi-year rating that shows each year's weight.",
  unitKind: "teacher",
  settings: teacherYearSettings,
  details: annualDetails,
  presentation: { priority: 2, isForecast: false, sections: ["cells"] },
  fit: (panel, settings, trace) => fitYears(panel, "teacher", settings, trace),
};

export const schoolYear: ModelDefinition<typeof schoolYearSettings, AnnualDetails> = {
  name: "school-year",
  title: "Schools by year",
  description:
    "A school's effect in each grade and year, and a multi-year rating that shows each year's weight.",
  unitKind: "school",
  settings: schoolYearSettings,
  details: annualDetails,
  presentation: { priority: 1, isForecast: false, sections: ["cells"] },
  fit: (panel, settings, trace) => fitYears(panel, "school", settings, trace),
};

export const districtYear: ModelDefinition<typeof schoolYearSettings, AnnualDetails> = {
  name: "district-year",
  title: "Districts by year",
  description:
    "A district's effect in each grade and year, and a multi-year rating that shows each year's weight.",
  unitKind: "district",
  settings: schoolYearSettings,
  details: annualDetails,
  presentation: { priority: 8, isForecast: false, sections: ["cells"] },
  fit: (panel, settings, trace) => fitYears(panel, "district", settings, trace),
};

function fitYears(
  panel: Panel,
  unitKind: UnitKind,
  settings: AnnualSettings,
  trace: Trace,
): ModelFit<AnnualDetails> {
  const { block, effects, notes, testErrors, ...summary } = fitAnnual(panel, unitKind, settings, trace);
  const { sample } = block;
  requireRows([sample]);
  const toDate = fitToDate(effects, trace, settings.windowYears);
  return {
    effects: [...effects, ...toDate.effects],
    samples: [sample],
    blocks: [block],
    coverage: { span: "year", byGrade: true, leadYears: 1 },
    summary: {
      ...summary,
      ...summariseTestErrors(testErrors),
      variances: toDate.variances,
      windowYears: settings.windowYears,
      notes: [...notes, ...buildNoSignalNotes(summary.cells), ...toDate.notes],
    },
  };
}
