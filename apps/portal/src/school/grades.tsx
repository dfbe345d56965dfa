import { formatGradeName, formatInterval, formatList, formatSchoolYear } from "@chalkline/reports/format";
import {
  filterByRun,
  hasOneSubject,
  hasSection,
  hasUnitKind,
  selectPreferredBySubject,
  sortDistinct,
} from "@chalkline/reports/selection";
import { formatSubjectName, LEVELS } from "@chalkline/reports/wording";
import type { ReactNode } from "react";
import { EstimateTrend } from "../charts/charts.tsx";
import { Figure } from "../charts/figure.tsx";
import { Card } from "../components/layout.tsx";
import type { Column } from "../components/table-data.ts";
import { Table } from "../components/table.tsx";
import { ReportLabels } from "../reports/labels.tsx";
import { ESTIMATE_COLUMNS, EstimateLink, PERIOD_COLUMN } from "../reports/columns.tsx";
import type { Estimate, Report } from "../reports/fragments.ts";
import { LevelMark } from "../reports/level.tsx";
import { MissingResults } from "./missing-results.tsx";
import type { SchoolProps } from "./school-page.tsx";

function GradeCell({ estimate }: { estimate: Estimate }): ReactNode {
  const { level, lower, upper } = estimate;
  return (
    <>
      {level && <LevelMark level={level} />}
      {level && <span className="visually-hidden">{LEVELS[level].label}</span>}
      <EstimateLink estimate={estimate} />
      <div className="range muted small">{level ? formatInterval(lower, upper) : "No result"}</div>
    </>
  );
}

function SubjectGrades({
  report,
  everyGrade,
}: {
  report: Report;
  everyGrade: readonly Estimate[];
}): ReactNode {
  const rated = everyGrade.filter(({ estimate }) => estimate !== null);
  // A test without a grade has one column, named after its course.
  const ratedGrades = [
    ...sortDistinct(rated.map(({ grade }) => grade)),
    ...(rated.some(({ grade }) => grade === null) ? [null] : []),
  ];
  const subject = formatSubjectName(report.subject);
  const getLabel = (grade: number | null): string => (grade === null ? subject : formatGradeName(grade));
  const estimates = ratedGrades.flatMap((grade) => everyGrade.filter((row) => row.grade === grade));
  const unratedByReason = Map.groupBy(
    new Map(everyGrade.filter((row) => !estimates.includes(row)).map((row) => [row.grade, row])).values(),
    ({ withheld }) => withheld,
  );
  const buildGradeColumn = (grade: number | null): Column<number> => {
    const findEstimate = (year: number): Estimate | undefined =>
      estimates.find((row) => row.year === year && row.grade === grade);
    return {
      header: getLabel(grade),
      numeric: true,
      value: (year) => findEstimate(year)?.estimate,
      cell: (year) => {
        const estimate = findEstimate(year);
        return estimate && <GradeCell estimate={estimate} />;
      },
    };
  };
  return (
    <Card
      title={subject}
      description="One grade in one year rests on few students, so look for patterns that last."
    >
      <ReportLabels report={report} />
      {estimates.length > 0 && (
        <Figure
          title={`${subject} results in full`}
          about={{ Subject: subject }}
          rows={estimates}
          columns={[PERIOD_COLUMN, ...ESTIMATE_COLUMNS]}
        >
          <EstimateTrend
            label={`${subject} growth by grade and year, with 95% ranges`}
            estimates={estimates}
            getLabel={({ grade }) => getLabel(grade)}
          />
        </Figure>
      )}
      <Table
        title={`${subject} by grade and year`}
        about={{ Subject: subject }}
        empty={<></>}
        rows={sortDistinct(estimates.map(({ year }) => year)).reverse()}
        columns={[{ header: "Year", value: formatSchoolYear }, ...ratedGrades.map(buildGradeColumn)]}
        footer={Object.values(LEVELS)
          .map(({ mark, label }) => `${mark}\u00a0${label}`)
          .join(" · ")}
      />
      {[...unratedByReason].map(([reason, rows]) => (
        <p key={reason} className="muted small">
          There are no results in {formatList(rows.map(({ grade }) => getLabel(grade).toLowerCase()))}.{" "}
          {reason}
        </p>
      ))}
    </Card>
  );
}

export function SchoolGrades({ school }: SchoolProps): ReactNode {
  const isSource = (model: { name: string }): boolean =>
    hasUnitKind(model, "SCHOOL") && hasSection(model, "cells");
  const byGrade = school.estimates.filter(({ span }) => span === "YEAR");
  const reports = selectPreferredBySubject(
    school.runs.filter(
      (report) => isSource(report) && hasOneSubject(report) && filterByRun(byGrade, report).length > 0,
    ),
  );
  if (reports.length === 0) {
    return (
      <MissingResults
        school={school}
        results="results by grade"
        isSource={isSource}
        requirement="They come from the annual school model."
      />
    );
  }
  return reports.map((report) => (
    <SubjectGrades key={report.id} report={report} everyGrade={filterByRun(byGrade, report)} />
  ));
}
