import { formatCount, formatSchoolYear, formatSigned } from "@chalkline/reports/format";
import {
  computeYearResults,
  filterByRun,
  hasOneSubject,
  selectPreferredBySubject,
  sortDistinct,
} from "@chalkline/reports/selection";
import { createSubjectLabeller } from "@chalkline/reports/wording";
import type { ReactNode } from "react";
import { EstimateTrend } from "../charts/charts.tsx";
import { Figure } from "../charts/figure.tsx";
import { Notice } from "../components/content.tsx";
import { Card } from "../components/layout.tsx";
import { AtAGlance } from "../reports/at-a-glance.tsx";
import { buildRangeColumns, LEVEL_COLUMN } from "../reports/columns.tsx";
import type { Report } from "../reports/fragments.ts";
import { Headline } from "../reports/headline.tsx";
import { AllStudentsHeadline, loadStudentGroups } from "./groups.tsx";
import type { School, SchoolProps } from "./school-page.tsx";
import { SchoolTeachers } from "./teachers.tsx";

export function Trend({
  noun,
  estimates,
  reports,
}: {
  noun: "School" | "District";
  estimates: School["estimates"];
  reports: readonly Report[];
}): ReactNode {
  const results = reports.flatMap((report) =>
    computeYearResults(filterByRun(estimates, report), report.levelRule),
  );
  if (sortDistinct(results.map(({ year, estimate }) => (estimate === null ? null : year))).length < 2)
    return null;
  const getLabel = createSubjectLabeller(reports);
  return (
    <Card
      title="The trend"
      description="Each point is one year's result, with the range in which the true figure very likely lies."
    >
      <Figure
        title={`${noun} trend`}
        rows={results}
        columns={[
          { header: "Year", value: ({ lastYear }) => formatSchoolYear(lastYear), nowrap: true },
          { header: "Subject", value: getLabel },
          { header: "Growth", value: ({ estimate }) => estimate, format: formatSigned },
          ...buildRangeColumns(),
          LEVEL_COLUMN,
          {
            header: "Students",
            value: ({ students }) => students,
            format: formatCount,
            priority: "secondary",
          },
        ]}
      >
        <EstimateTrend
          label={`The ${noun.toLowerCase()}'s growth by year and subject, with 95% ranges`}
          estimates={results}
          getLabel={getLabel}
        />
      </Figure>
    </Card>
  );
}

async function SchoolHeadline({ school, report }: { school: School; report: Report }): Promise<ReactNode> {
  const groups = hasOneSubject(report) ? await loadStudentGroups(school, report) : [];
  const achievement = new Map(
    groups.filter(({ dimension }) => dimension === "all").map((group) => [group.year, group.achievement]),
  );
  return (
    <Headline
      report={report}
      estimates={filterByRun(school.estimates, report)}
      achievement={achievement}
      brief
    />
  );
}

export function SchoolOverview({ school, query }: SchoolProps): ReactNode {
  const ofSchool = selectPreferredBySubject(school.runs.filter(({ unitKind }) => unitKind === "SCHOOL"));
  const bySubject = ofSchool.filter(hasOneSubject);
  const teachersOnly = selectPreferredBySubject(school.runs.filter(hasOneSubject)).filter(
    ({ subject }) => !ofSchool.some((report) => report.subject === subject),
  );
  return (
    <>
      {ofSchool.length + teachersOnly.length === 0 && (
        <Notice>The school itself has no published rating. Its teachers' results follow.</Notice>
      )}
      <AtAGlance reports={ofSchool} estimates={school.estimates} />
      {ofSchool.map((report) => (
        <SchoolHeadline key={report.id} school={school} report={report} />
      ))}
      <div className="columns">
        {teachersOnly.map((report) => (
          <AllStudentsHeadline key={report.id} school={school} report={report} />
        ))}
      </div>
      <Trend
        noun="School"
        estimates={school.estimates}
        reports={bySubject.length > 0 ? bySubject : ofSchool}
      />
      <SchoolTeachers school={school} query={query} />
    </>
  );
}
