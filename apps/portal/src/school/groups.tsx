import { EXPECTED_GROWTH } from "@chalkline/reports/charts";
import { formatCount, formatSchoolYear, formatSigned } from "@chalkline/reports/format";
import {
  chooseReport,
  chooseYear,
  hasOneSubject,
  selectPreferredBySubject,
  sortDistinct,
} from "@chalkline/reports/selection";
import {
  buildGrowthItem,
  classifyGroup,
  describeAchievement,
  formatAchievement,
  formatGroupName,
  formatSubjectName,
  GROWTH_AXIS,
} from "@chalkline/reports/wording";
import type { ReactNode } from "react";
import { executeQuery } from "../api/client.ts";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { IntervalChart } from "../charts/charts.tsx";
import { Figure } from "../charts/figure.tsx";
import { Empty, Stats } from "../components/content.tsx";
import { Card } from "../components/layout.tsx";
import type { Column } from "../components/table-data.ts";
import { ReportChoices, YearChoices } from "../reports/choices.tsx";
import { ReportLabels } from "../reports/labels.tsx";
import { buildRangeColumns } from "../reports/columns.tsx";
import type { Report } from "../reports/fragments.ts";
import { buildPath } from "../text/url.ts";
import type { School, SchoolProps } from "./school-page.tsx";

export const STUDENT_GROUP = graphql(`
  fragment StudentGroup on StudentGroupGrowth {
    year
    dimension
    group
    suppressed
    students
    growth
    lower
    upper
    achievement
    medianSgp {
      median
      lower
      upper
    }
  }
`);

const STUDENT_GROUPS = graphql(
  `
    query StudentGroups($schoolId: ID!, $runId: ID!) {
      school(id: $schoolId) {
        studentGroups(runId: $runId) {
          ...StudentGroup
        }
      }
    }
  `,
  [STUDENT_GROUP],
);

type Group = ResultOf<typeof STUDENT_GROUP>;

export async function loadStudentGroups(school: School, report: Report): Promise<Group[]> {
  return (
    (await executeQuery(STUDENT_GROUPS, { schoolId: school.id, runId: report.id })).school?.studentGroups ??
    []
  );
}

const COLUMNS: readonly Column<Group>[] = [
  { header: "Group", value: formatGroupName },
  {
    header: "Growth",
    value: (row) => row.growth,
    format: formatSigned,
    cell: (row) => (row.suppressed ? "Not shown" : formatSigned(row.growth)),
  },
  ...buildRangeColumns(),
  {
    header: "Against expected",
    value: (row) => (row.growth === null ? null : classifyGroup(row).label),
    priority: "secondary",
  },
  {
    header: "Achievement",
    value: (row) => row.achievement,
    cell: ({ achievement }) => (achievement === null ? null : formatAchievement(achievement)),
    numeric: true,
    priority: "secondary",
  },
  { header: "Students", value: (row) => row.students, format: formatCount },
];

function GroupFigure({
  title,
  about,
  groups,
}: {
  title: string;
  about: Record<string, string>;
  groups: readonly Group[];
}): ReactNode {
  const shown = groups.flatMap((row) =>
    row.growth === null
      ? []
      : { ...row, label: formatGroupName(row), value: row.growth, colour: classifyGroup(row).colour },
  );
  const legend = [...new Map(shown.map(classifyGroup).map((entry) => [entry.label, entry])).values()];
  const hidden = groups.filter(({ suppressed }) => suppressed);
  return (
    <Figure title={title} about={about} rows={groups} columns={COLUMNS}>
      {shown.length > 0 && (
        <IntervalChart
          label={`${title}, with 95% ranges`}
          rows={shown}
          axis={GROWTH_AXIS}
          reference={EXPECTED_GROWTH}
          legend={legend}
        />
      )}
      {hidden.length > 0 && (
        <p className="muted small">
          Not shown, because the group or another of its category has fewer than 10 students, too few to rely
          on: {hidden.map(formatGroupName).join("; ")}.
        </p>
      )}
    </Figure>
  );
}

export function SchoolGroups({ school, query }: SchoolProps): ReactNode {
  return (
    <StudentGroups
      noun="school"
      runs={school.runs}
      query={query}
      loadGroups={(report) => loadStudentGroups(school, report)}
    />
  );
}

interface StudentGroupsProps extends Pick<SchoolProps, "query"> {
  /** Null for the students of all districts. */
  readonly noun: "school" | "district" | null;
  readonly runs: readonly Report[];
  readonly loadGroups: (report: Report) => Promise<Group[]>;
}

export async function StudentGroups({
  noun,
  runs,
  query,
  loadGroups,
}: StudentGroupsProps): Promise<ReactNode> {
  const reports = selectPreferredBySubject(runs.filter(hasOneSubject));
  const report = chooseReport(reports, query.run);
  const groups = report ? await loadGroups(report) : [];
  const years = sortDistinct(groups.map(({ year }) => year));
  const year = chooseYear(years, query);
  if (!report || years.length === 0) {
    return (
      <Empty
        title={
          noun ? `This ${noun} has no results by student group` : "There are no results by student group"
        }
      >
        They come with any published result in a single subject
        {noun && `, and none of those counts this ${noun}'s students`}.
      </Empty>
    );
  }
  const ofYear = groups.filter((group) => group.year === year);
  const others = ofYear.filter(({ dimension }) => dimension !== "all" && dimension !== "prior achievement");
  const about = { Subject: formatSubjectName(report.subject), Period: formatSchoolYear(year) };
  const when = `${about.Subject}, ${about.Period}.`;
  return (
    <>
      <div className="row">
        <ReportChoices reports={reports} chosen={report} query={query} />
        <YearChoices years={years} chosen={year} query={query} />
      </div>
      <ReportLabels report={report} />
      <Card
        title="By where students started"
        description={`${when} Students are grouped by their score the year before.`}
      >
        <GroupFigure
          title="Growth by prior achievement"
          about={about}
          groups={ofYear.filter(({ dimension }) => dimension === "prior achievement")}
        />
      </Card>
      {others.length > 0 && (
        <Card
          title="By student group"
          description={`${when} With this many groups, one can stand out by chance, so check other years before acting.`}
        >
          <GroupFigure title="Growth by student group" about={about} groups={others} />
        </Card>
      )}
      <p className="muted small">
        {noun
          ? `Compare the groups with each other. Each is a plain average of its students, with no pull toward the average, so it can lie further from zero than the ${noun}'s result.`
          : "Each is a plain average of its students in all districts. Each district's report has its own groups."}
      </p>
      <p className="screen-only">
        <a href={buildPath`/runs/${report.id}/lineage`}>How were these produced?</a>
      </p>
    </>
  );
}

/** Where only teachers are rated, the growth of all their students says how the school is doing. */
export async function AllStudentsHeadline({
  school,
  report,
}: {
  school: School;
  report: Report;
}): Promise<ReactNode> {
  const everyYear = (await loadStudentGroups(school, report)).filter(
    ({ dimension, growth }) => dimension === "all" && growth !== null,
  );
  const latest = everyYear.toSorted((a, b) => a.year - b.year).at(-1);
  if (!latest) return null;
  return (
    <Card
      title={formatSubjectName(report.subject)}
      description={`Latest year, ${formatSchoolYear(latest.year)} · ${formatCount(latest.students)} students`}
    >
      <div className="stack tight">
        <p className="lead">{classifyGroup(latest).meaning}</p>
        <p className="muted">
          This is the average for the students whom your teachers' results count. The school itself has no
          published rating.
        </p>
      </div>
      <Stats items={[buildGrowthItem({ ...latest, estimate: latest.growth })]} />
      {latest.achievement !== null && (
        <p>
          <strong>Achievement.</strong> {describeAchievement(latest.achievement)}
        </p>
      )}
      <p className="screen-only">
        <a href={buildPath`/runs/${report.id}/lineage`}>Where these figures come from</a>
      </p>
    </Card>
  );
}
