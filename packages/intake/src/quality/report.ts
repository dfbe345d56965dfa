import { type Panel, USABLE } from "@chalkline/estimation/internal";
import { getPanelTables } from "../assemble/panel-tables.ts";
import { listReasonCounts, tallyReasons } from "../assemble/reasons.ts";
import { collectQualityWarnings } from "./warnings.ts";
import { computeMatchRates } from "./matches.ts";
import type { QualityReport } from "./schema.ts";
import { describeTests } from "./tests.ts";

/** `warnings` are those of the reading that made the panel. */
export function buildQualityReport(panel: Panel, warnings: readonly string[] = []): QualityReport {
  const tests = describeTests(panel);
  const matches = computeMatchRates(panel, tests);
  return {
    tables: [...getPanelTables(panel)].map(([role, { length, setAside }]) => {
      const tally = tallyReasons(setAside);
      return { role, rows: length, usable: tally[USABLE], setAside: listReasonCounts(tally) };
    }),
    students: panel.ids.students.length,
    teachers: panel.ids.teachers.length,
    schools: panel.ids.schools.length,
    tests,
    matches,
    warnings: [...warnings, ...collectQualityWarnings(tests, matches)],
  };
}
