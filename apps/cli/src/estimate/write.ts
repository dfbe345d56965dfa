import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import {
  buildAnalysisSample,
  buildCsvColumns,
  ChalklineError,
  findModel,
  type FittedRun,
  computeGrowthByGroup,
  type ModelRun,
  RATINGS_FILE_COLUMNS,
  getRunRatings,
  listUnratedUnits,
} from "@chalkline/estimation/internal";
import {
  type OutputTable,
  buildOutputTable,
  buildStudentTable,
  writeTable,
} from "@chalkline/intake/internal";
import { selectSuppressedCells } from "@chalkline/reports/suppression";

export async function writeTables(
  fitted: FittedRun,
  outputDirectory: string,
  options: { readonly reports?: boolean; readonly sample?: boolean; readonly minStudents?: number },
): Promise<void> {
  await writeTable(buildEstimatesTable(fitted.run), join(outputDirectory, "estimates.csv"));
  await writeTable(buildExclusionsTable(fitted), join(outputDirectory, "exclusions.csv"));
  const { students } = fitted.run;
  if (students)
    await writeTable(buildStudentTable(fitted.panel, students), join(outputDirectory, "students.csv"));
  if (options.sample)
    await writeTable([...buildAnalysisSample(fitted).columns], join(outputDirectory, "sample.csv"));
  if (!options.reports) return;
  await writeTable(buildUnratedTable(fitted), join(outputDirectory, "unrated.csv"));
  await writeTable(buildGroupsTable(fitted, options.minStudents), join(outputDirectory, "groups.csv"));
  const ratings = getRunRatings(fitted.run.result);
  if (ratings.length > 0)
    await writeTable(buildOutputTable(ratings, RATINGS_FILE_COLUMNS), join(outputDirectory, "ratings.csv"));
}

export async function createOutputDirectory(path: string): Promise<void> {
  await mkdir(path, { recursive: true }).catch((error: Error) => {
    throw new ChalklineError("UNAVAILABLE", `Could not create the directory ${path} (${error.message}).`);
  });
}

export async function writeJson(outputDirectory: string, name: string, value: unknown): Promise<void> {
  const path = join(outputDirectory, name);
  await writeFile(path, `${JSON.stringify(value, null, 2)}\n`).catch((error: Error) => {
    throw new ChalklineError("UNAVAILABLE", `Could not write ${path} (${error.message}).`);
  });
}

function buildEstimatesTable({ model, result }: ModelRun): OutputTable {
  const labels = result.summary.labels.join("; ");
  return buildOutputTable(result.estimates, {
    ...buildCsvColumns(findModel(model).addedColumns),
    labels: () => labels,
  });
}

function buildExclusionsTable({ run, panel }: FittedRun): OutputTable {
  const { excludedRows, excludedReasons, exclusions } = run.rows;
  const files = new Int32Array(excludedRows.length);
  const lines = new Uint32Array(excludedRows.length);
  for (let i = 0; i < excludedRows.length; i++) {
    files[i] = panel.scores.file[excludedRows[i]];
    lines[i] = panel.scores.line[excludedRows[i]];
  }
  const reasons = exclusions.map(({ reason }) => reason);
  return [
    ["file", { kind: "factor", codes: files, labels: panel.files }],
    ["line", lines],
    ["reason", { kind: "factor", codes: new Int32Array(excludedReasons), labels: reasons }],
  ];
}

function buildUnratedTable(fitted: FittedRun): OutputTable {
  return buildOutputTable(listUnratedUnits(fitted), {
    unit_id: (row) => row.unitId,
    span: (row) => row.span,
    year: (row) => row.year,
    grade: (row) => row.grade,
    students: (row) => row.students,
    reason: (row) => row.withheld,
  });
}

function buildGroupsTable(fitted: FittedRun, minStudents?: number): OutputTable {
  const cells = computeGrowthByGroup(fitted).map((row) => ({
    ...row,
    unitKind: "school",
    unitId: fitted.panel.ids.schools[row.school],
  }));
  const suppressed = new Set(
    Map.groupBy(cells, ({ year }) => year)
      .values()
      .flatMap((ofYear) => selectSuppressedCells(ofYear, minStudents)),
  );
  const rows = cells.map((cell): Partial<typeof cell> => {
    const { unitId, year, dimension, group } = cell;
    return suppressed.has(cell) ? { unitId, year, dimension, group } : cell;
  });
  return buildOutputTable(rows, {
    school_id: (row) => row.unitId,
    year: (row) => row.year,
    dimension: (row) => row.dimension,
    group: (row) => row.group,
    students: (row) => row.students,
    growth: (row) => row.growth,
    se: (row) => row.se,
    lower: (row) => row.lower,
    upper: (row) => row.upper,
    ...(findModel(fitted.run.model).addedColumns?.includes("medianSgp") && {
      median_sgp: (row) => row.medianSgp?.median,
      median_sgp_lower: (row) => row.medianSgp?.lower,
      median_sgp_upper: (row) => row.medianSgp?.upper,
    }),
  });
}
