import { SERIES_COLOURS } from "@chalkline/reports/charts";
import { formatSchoolYear } from "@chalkline/reports/format";
import {
  chooseReport,
  chooseYear,
  filterByRun,
  hasSection,
  sortDistinct,
} from "@chalkline/reports/selection";
import {
  ACHIEVEMENT_AXIS,
  formatGroupName,
  formatSubjectName,
  PERCENTILE_MEANING,
} from "@chalkline/reports/wording";
import type { ReactNode } from "react";
import { ScatterChart } from "../charts/charts.tsx";
import { Empty } from "../components/content.tsx";
import { Card } from "../components/layout.tsx";
import { ReportChoices, YearChoices } from "../reports/choices.tsx";
import { ReportLabels } from "../reports/labels.tsx";
import { loadStudentGroups } from "./groups.tsx";
import type { SchoolProps } from "./school-page.tsx";
import { buildPath } from "../text/url.ts";
import { buildGradeRows, MedianFigure } from "../reports/medians.tsx";

export async function SchoolPercentiles({ school, query }: SchoolProps): Promise<ReactNode> {
  const reports = school.runs.filter(
    (run) => run.unitKind === "SCHOOL" && hasSection(run, "percentileTests"),
  );
  const report = chooseReport(reports, query.run);
  const groups = report ? await loadStudentGroups(school, report) : [];
  const years = sortDistinct(groups.map(({ year }) => year));
  const year = chooseYear(years, query);
  if (!report || years.length === 0)
    return (
      <Empty title="This school has no growth percentiles">
        They appear here once an administrator has published them.
      </Empty>
    );

  const about = { Subject: formatSubjectName(report.subject), Period: formatSchoolYear(year) };
  const ofYear = groups.filter((group) => group.year === year);
  const hidden = ofYear.filter(({ suppressed }) => suppressed);
  const buildGroupRows = (isAll: boolean): ReturnType<typeof buildGradeRows> =>
    ofYear.flatMap(({ medianSgp, ...group }) =>
      medianSgp && (group.dimension === "all") === isAll
        ? {
            ...group,
            ...medianSgp,
            label: isAll ? "All grades" : formatGroupName(group),
            value: medianSgp.median,
          }
        : [],
    );
  const grades = buildGradeRows(filterByRun(school.estimates, report), year);
  const legend = grades.map(({ label }, index) => ({
    label,
    colour: SERIES_COLOURS[index % SERIES_COLOURS.length],
  }));
  return (
    <>
      <div className="row">
        <ReportChoices reports={reports} chosen={report} query={query} />
        <YearChoices years={years} chosen={year} query={query} />
      </div>
      <ReportLabels report={report} />
      <Card title="By grade" description={`${about.Subject}, ${about.Period}. ${PERCENTILE_MEANING}`}>
        <MedianFigure
          title="Median growth percentile by grade"
          about={about}
          rows={[...buildGroupRows(true), ...grades]}
        />
      </Card>
      <Card
        title="Growth against achievement"
        description="One dot for each grade. Further right, its students scored higher; higher up, they grew more. The lines mark the average score and typical growth."
      >
        <MedianFigure
          title="Growth against achievement"
          about={about}
          rows={grades}
          chart={
            <ScatterChart
              label="Each grade's median growth percentile against its achievement"
              points={grades.map(({ value, lower, upper, label, achievement }, index) => ({
                x: achievement ?? 0,
                y: value,
                lower,
                upper,
                label,
                colour: legend[index].colour,
              }))}
              xAxis={ACHIEVEMENT_AXIS}
              yAxis="Median growth percentile"
              legend={legend}
              centre={{ x: 0, y: 50 }}
              minExtent={{ x: 1, y: 30 }}
            />
          }
        />
      </Card>
      <Card
        title="By student group"
        description="With this many groups, one can stand out by chance, so check other years before acting."
      >
        <MedianFigure
          title="Median growth percentile by student group"
          about={about}
          rows={buildGroupRows(false)}
        />
        {hidden.length > 0 && (
          <p className="muted small">
            Not shown, because the group or another of its category has fewer than 10 students, too few to
            rely on: {hidden.map(formatGroupName).join("; ")}.
          </p>
        )}
      </Card>
      <p className="screen-only">
        <a href={buildPath`/runs/${report.id}/lineage`}>How were these produced?</a>
      </p>
    </>
  );
}
