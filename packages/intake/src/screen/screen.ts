import { USABLE } from "@chalkline/estimation/internal";
import { listReasonCounts, tallyReasons } from "../assemble/reasons.ts";
import { getLabels, type Table, type Tables } from "../assemble/table.ts";
import { normaliseIdentifier } from "../cells/cell.ts";
import { formatCountOf } from "../diagnostics/file-error.ts";
import type { IntakeLog } from "../diagnostics/intake-log.ts";
import { ENROLMENT_HEADER } from "../fields/fields.ts";
import type { ReconcileContext } from "../reconcile/context.ts";
import { rejectShiftedRoster, rejectShiftedSubject, rejectSplitUnitIds } from "./alignment.ts";
import { rejectMixedTests } from "./mixed-tests.ts";
import { setAsideOffScaleScores } from "./off-scale.ts";
import { rejectRenamedSubjects } from "./renamed-subjects.ts";
import { indexScores } from "./score-table.ts";
import { setAsideSharedIds } from "./shared-ids.ts";
import { setAsideTotalRows } from "./total-rows.ts";

/**
 * Looks for what the rules for single records would misread. Rare findings are set aside. Where a file has two
 * readings with different results, it throws an error that names the option to choose one.
 */
export function inspectTables(tables: Tables, { options, previousFileCount, log }: ReconcileContext): void {
  const [table, roster, ratings] = (["scores", "roster", "ratings"] as const).map((role) => tables.get(role));
  if (options.leadingZeros === null) rejectSplitUnitIds(tables);
  if (ratings !== undefined) {
    const description = "Set aside ratings that are totals of other rows.";
    recordStep(log, ratings, { name: "set-aside-total-rows", description }, () => setAsideTotalRows(ratings));
  }
  if (table === undefined) return;
  const scores = indexScores(table);
  rejectRenamedSubjects(scores, options);
  rejectShiftedSubject(scores, previousFileCount);
  if (roster !== undefined && options.rosterYearOffset === null)
    rejectShiftedRoster(table, roster, previousFileCount);
  recordStep(
    log,
    table,
    { name: "set-aside-shared-ids", description: "Set aside student ids that several children share." },
    () => setAsideSharedIds(scores, options),
  );
  rejectMixedTests(scores, options);
  // A stored score was accepted before, perhaps as a correction, and new files do not change that.
  const isStored = (row: number): boolean => table.file[row] < previousFileCount;
  recordStep(
    log,
    table,
    { name: "set-aside-off-scale", description: "Set aside scores that lie off their test's scale." },
    () => setAsideOffScaleScores(scores, options, isStored, log),
  );
  reportEnrolment(table, log);
}

/** The step enters the lineage only if it sets rows aside. */
function recordStep(
  log: IntakeLog,
  { setAside }: Table,
  step: { name: string; description: string },
  apply: () => void,
): void {
  const before = tallyReasons(setAside);
  apply();
  const after = tallyReasons(setAside);
  const excluded = listReasonCounts(after.map((rows, reason) => rows - before[reason]));
  if (excluded.length > 0) log.record({ ...step, rowsIn: before[USABLE], rowsOut: after[USABLE], excluded });
}

function reportEnrolment(scores: Table, log: IntakeLog): void {
  for (const [field, codes] of scores.columns) {
    const no = ENROLMENT_HEADER.test(normaliseIdentifier(field))
      ? getLabels(scores, field).indexOf("no")
      : -1;
    let count = 0;
    for (let row = 0; no >= 0 && row < codes.length; row++)
      if (codes[row] === no && scores.setAside[row] === USABLE) count++;
    if (count > 0)
      log.warn(
        `${field} is No for ${formatCountOf(count, "score")}. They count, unless the setting enrolmentColumns names this column.`,
      );
  }
}
