import { join } from "node:path";
import {
  ChalklineError,
  type ModelDetails,
  parseSettings,
  projection,
  runModel,
  type StudentResults,
} from "@chalkline/estimation/internal";
import {
  buildStudentTable,
  normaliseSubjectList,
  readCutScores,
  writeTable,
} from "@chalkline/intake/internal";
import { createOutputDirectory, writeJson } from "../estimate/write.ts";
import type { FileFlags } from "../files/flags.ts";
import { loadFiles } from "../files/options.ts";
import { readSettingsFile } from "../files/settings-file.ts";
import { formatTables } from "../output/format-tables.ts";
import { createProgressReporter } from "../output/print.ts";

export interface ProjectFlags extends FileFlags {
  readonly grade?: number;
  readonly cutScore?: number;
  readonly level?: string;
  readonly cutScores?: string;
  readonly settings?: string;
  readonly out: string;
}

type ProjectionSummary = NonNullable<ModelDetails["projection"]>;

export async function runProject(flags: ProjectFlags): Promise<void> {
  if (!flags.scores) throw new ChalklineError("INVALID_INPUT", "Give a score file with --scores.");
  const { grade, cutScore, level, out } = flags;
  const flagSettings = Object.entries({ subject: flags.subject, grade, cutScore, level }).filter(
    ([, value]) => value !== undefined,
  );
  const settings = parseSettings(projection.settings, {
    ...(await readSettingsFile(flags.settings)),
    ...Object.fromEntries(flagSettings),
  });
  const { panel, lineage, warnings } = await loadFiles(flags);
  settings.subject = normaliseSubjectList(settings.subject, panel.ids.subjects);
  if (flags.cutScores) settings.cutScores = await readCutScores(flags.cutScores, settings.subject);
  const run = runModel(projection.name, panel, settings, createProgressReporter());
  const { converged, notes } = run.result.summary;
  const summary = run.result.summary.projection as ProjectionSummary;

  await createOutputDirectory(out);
  await writeTable(buildStudentTable(panel, run.students as StudentResults), join(out, "projections.csv"));
  await writeJson(out, "lineage.json", [...lineage, ...run.lineage]);
  await writeJson(out, "summary.json", {
    engineVersion: run.engineVersion,
    settings,
    ...summary,
    converged,
    notes,
    warnings,
  });
  console.log(
    [formatSummary(summary), ...notes.map((note) => `Note: ${note}`), `Written to ${out}`].join("\n"),
  );
  if (!converged)
    throw new ChalklineError(
      "NOT_IDENTIFIED",
      "The covariance did not converge, so the projections must not be used.",
    );
}

function formatSummary({ year, targets, calibration }: ProjectionSummary): string {
  return formatTables([
    {
      title: `Projections for the students of ${year}`,
      columns: ["to grade", "level", "cut score", "students", "share expected to reach it"],
      rows: targets.map(({ grade, level, cutScore, students, expectedShare }) => [
        grade,
        level,
        cutScore,
        students,
        expectedShare,
      ]),
    },
    ...(calibration
      ? [
          {
            title: `Calibration with ${year} held out: Brier score ${calibration.brierScore.toFixed(3)}`,
            columns: ["tenth", "students", "predicted", "observed"],
            rows: calibration.bins.map(({ tenth, students, predicted, observed }) => [
              tenth,
              students,
              predicted,
              observed,
            ]),
          },
        ]
      : []),
  ]);
}
