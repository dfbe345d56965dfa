import type { SourceLine } from "@chalkline/estimation/internal";
import type { RowPolicy } from "../../core/access/row-policy.ts";
import type { ExplanationSummary, NamedExplanation, StudentIds, StudentList } from "./messages.ts";
import { scopeExplanation } from "./scoping.ts";

/** An explanation as one viewer may see it. */
export interface ExplanationView {
  readonly summary: ExplanationSummary;
  readonly students: Readonly<Record<StudentList, readonly StudentIds[]>>;
}

const hideSource = <Row extends { source: SourceLine }>(row: Row): Omit<Row, "source"> => ({
  ...row,
  source: null,
});

export function buildExplanationView(explanation: NamedExplanation, rowPolicy: RowPolicy): ExplanationView {
  const { counted, leftOut, ...totals } = scopeExplanation(explanation, (schoolId) =>
    rowPolicy.isSchoolVisible(schoolId),
  );
  const tests = [...counted.map(({ actual }) => actual), ...leftOut];
  const rows: ExplanationView["students"] = rowPolicy.seesSourceLines
    ? { counted, leftOut }
    : {
        counted: counted.map((row) => ({
          ...row,
          actual: hideSource(row.actual),
          priors: row.priors.map(hideSource),
          link: null,
        })),
        leftOut: leftOut.map(hideSource),
      };
  return {
    summary: {
      ...totals,
      totalContribution: explanation.counted.reduce((sum, { contribution }) => sum + contribution, 0),
      rowCounts: { counted: counted.length, leftOut: leftOut.length },
      subjects: [...new Set(tests.map(({ subject }) => subject))],
      years: [...new Set(tests.map(({ year }) => year))],
    },
    students: {
      counted: rowPolicy.redactStudents(rows.counted),
      leftOut: rowPolicy.redactStudents(rows.leftOut),
    },
  };
}
