import type { PrintedGroup } from "@chalkline/reports/pdf";
import { GRADE_DIMENSION, selectSuppressedCells } from "@chalkline/reports/suppression";
import { serveTask } from "../../platform/subprocess/serve.ts";
import { listPublicCells, type PublicRun } from "../exports/worker-api.ts";

/** Each subject's groups in its latest year, by `${unitKind} ${unitId}`. */
export type GroupsByUnit = Map<string, PrintedGroup[]>;

serveTask<PublicRun[], GroupsByUnit>((runs) => {
  const groupsByUnit: GroupsByUnit = new Map();
  for (const [subject, subjectRuns] of Map.groupBy(runs, (run) => run.subject)) {
    const everyYear = listPublicCells(subjectRuns);
    const year = everyYear.reduce((latest, cell) => Math.max(latest, cell.year), 0);
    const cells = everyYear.filter((cell) => cell.year === year);
    const suppressed = selectSuppressedCells(cells);
    for (const cell of cells.filter(({ dimension }) => dimension !== GRADE_DIMENSION)) {
      const { unitKind, unitId, dimension, group, students, estimate: growth, se, achievement = null } = cell;
      const values = suppressed.has(cell) || growth === null ? null : { students, growth, se, achievement };
      groupsByUnit.getOrInsert(`${unitKind} ${unitId}`, []).push({ subject, year, dimension, group, values });
    }
  }
  return groupsByUnit;
});
