import { loadAllNodes } from "@chalkline/api-client";
import {
  formatCount,
  formatDecimal,
  formatGradeName,
  formatNumber,
  formatPercent,
  formatProbability,
  formatSchoolYear,
} from "@chalkline/reports/format";
import { sortDistinct } from "@chalkline/reports/selection";
import { formatSubjectName, formatTestName } from "@chalkline/reports/wording";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { executeQuery } from "../api/client.ts";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { Empty, Stats } from "../components/content.tsx";
import { Card, Choices, Page } from "../components/layout.tsx";
import type { Column } from "../components/table-data.ts";
import { Table } from "../components/table.tsx";
import { SimulatedBadge } from "../reports/labels.tsx";
import { buildPath, buildQueryString, parseRouteParams, type Query, type RouteProps } from "../text/url.ts";
import { Calibration } from "./calibration.tsx";
import { loadProjectionRuns, type ProjectionRun } from "./runs.tsx";

const UNIT = graphql(`
  query ProjectedUnit($id: ID!, $isSchool: Boolean!) {
    school(id: $id) @include(if: $isSchool) {
      name
    }
    teacher(id: $id) @skip(if: $isSchool) {
      name
    }
  }
`);

/** The link to the unit's own page. A unit outside the viewer's scope is not found. */
async function loadParentLink(unitKind: PageKind, id: string): Promise<{ label: string; href: string }> {
  const isSchool = unitKind === "SCHOOL";
  const { school, teacher } = await executeQuery(UNIT, { id, isSchool });
  const { name } = school ?? teacher ?? notFound();
  return isSchool
    ? { label: name ?? `School ${id}`, href: buildPath`/schools/${id}` }
    : { label: name ?? `Teacher ${id}`, href: buildPath`/teachers/${id}` };
}

const PROJECTIONS = graphql(`
  query Projections($runId: ID!, $unitKind: UnitKind!, $unitId: ID!, $after: String) {
    projections(runId: $runId, unitKind: $unitKind, unitId: $unitId, first: 1000, after: $after) {
      pageInfo {
        hasNextPage
        endCursor
      }
      nodes {
        studentId
        grade
        targetGrade
        projectedScore
        se
        cutScore
        probability
        outlook
        nextLevel
        nextLevelProbability
        history {
          subject
          year
          score
        }
      }
    }
  }
`);

type Student = ResultOf<typeof PROJECTIONS>["projections"]["nodes"][number];
type PageKind = "SCHOOL" | "TEACHER";

function buildColumns(students: readonly Student[], subject: string): Column<Student>[] {
  const scores = students.flatMap(({ history }) => history);
  // A course has no earlier scores of its own, so every subject's are shown.
  const subjects = scores.some((score) => score.subject === subject)
    ? [subject]
    : [...new Set(scores.map((score) => score.subject))];
  const listScores = ({ history }: Student, name: string): Student["history"] =>
    history.filter((score) => score.subject === name);
  return [
    { header: "Student", value: ({ studentId }) => studentId },
    ...subjects.map((name): Column<Student> => ({
      header: `${formatSubjectName(name)} scores so far`,
      value: (student) =>
        listScores(student, name)
          .map(({ year, score }) => `${formatNumber(score)}\u00a0(${year})`)
          .join(", "),
      priority: "secondary",
    })),
    {
      header: "Projected score",
      value: ({ projectedScore }) => projectedScore,
      cell: ({ projectedScore, se }) =>
        `${formatNumber(projectedScore)} ± ${formatDecimal(se, se < 5 ? 1 : 0)}`,
      numeric: true,
      nowrap: true,
    },
    { header: "Standard error", value: ({ se }) => se, priority: "download" },
    { header: "Chance", value: ({ probability }) => probability, format: formatProbability },
    ...(students.some(({ nextLevel }) => nextLevel !== null)
      ? ([
          { header: "Next level", value: ({ nextLevel }) => nextLevel, priority: "secondary" },
          {
            header: "Chance of next level",
            value: (row) => row.nextLevelProbability,
            format: formatProbability,
            priority: "secondary",
          },
        ] satisfies Column<Student>[])
      : []),
  ];
}

function StudentLists({
  run,
  students,
  query,
}: {
  run: ProjectionRun;
  students: readonly Student[];
  query: Query;
}): ReactNode {
  const [{ grade, targetGrade, cutScore }] = students;
  const level = run.summary.targets.find((target) => target.grade === targetGrade)?.level;
  const [high, low] = [formatPercent(run.likelyFrom), formatPercent(run.unlikelyBelow)];
  const lists = [
    { outlook: "BORDERLINE", title: "Borderline", note: `A chance from ${low} to ${high}` },
    { outlook: "UNLIKELY", title: "Unlikely", note: `A chance of up to ${low}` },
    { outlook: "LIKELY", title: "Likely", note: `A chance of ${high} or more` },
  ].map((list) => ({
    ...list,
    rows: students
      .filter(({ outlook }) => outlook === list.outlook)
      .sort((a, b) => b.probability - a.probability),
  }));
  const columns = buildColumns(students, run.subject);
  const test = formatTestName({ subject: run.subject, grade: targetGrade });
  return (
    <>
      <Card
        title={`${test}: reaching ${level ? `${level} (${formatNumber(cutScore)})` : formatNumber(cutScore)}`}
        description={`${formatGradeName(grade)} students of ${formatSchoolYear(run.summary.year)}. A chance is how often students with such scores got there before. It sets no limit on any student. About two in three score within the ± shown.`}
      >
        <Stats
          items={lists.map(({ title, rows, note }) => ({
            label: title,
            value: formatCount(rows.length),
            note,
          }))}
        />
      </Card>
      {lists.map(({ title, note, rows }) => (
        <Card key={title} title={title} description={`${note}.`}>
          <Table
            title={`${title} students`}
            about={{ Test: test }}
            rows={rows}
            columns={columns}
            sortWith={query}
            empty={<p className="muted">No students.</p>}
          />
        </Card>
      ))}
    </>
  );
}

async function UnitProjections({
  unitKind,
  unitId,
  run,
  query,
}: {
  unitKind: PageKind;
  unitId: string;
  run: ProjectionRun;
  query: Query;
}): Promise<ReactNode> {
  const students = await loadAllNodes(
    async (after) =>
      (await executeQuery(PROJECTIONS, { runId: run.runId, unitKind, unitId, after })).projections,
  );
  const grades = sortDistinct(students.map(({ grade }) => grade));
  const chosen = grades.find((grade) => String(grade) === query.grade) ?? grades[0];
  if (students.length === 0)
    return (
      <Empty title="No students have a projection here">
        Projections cover students who were tested in {formatSchoolYear(run.summary.year)} and have a later
        test ahead of them. Those in the highest tested grade have none.
      </Empty>
    );
  return (
    <>
      <Choices
        label="Present grade"
        links={grades.map((grade) => ({
          label: formatGradeName(grade),
          href: buildQueryString({ run: query.run, grade: String(grade) }),
          current: grade === chosen,
        }))}
      />
      <StudentLists run={run} students={students.filter(({ grade }) => grade === chosen)} query={query} />
      <Calibration {...run.summary} />
    </>
  );
}

/** The route of a school's or teacher's projections. Staff may name an unpublished run in the `run` parameter. */
export function createProjectionsRoute(unitKind: PageKind): (props: RouteProps<"id">) => Promise<ReactNode> {
  return async (props) => {
    const { id, query } = await parseRouteParams(props);
    const parent = await loadParentLink(unitKind, id);
    const published = await loadProjectionRuns();
    const run = query.run ? (await loadProjectionRuns(query.run)).at(0) : published.at(0);
    return (
      <Page
        title="Students' projections"
        description="Each student's chance of reaching a score on a later test, from their scores so far."
        parents={[parent]}
        actions={<SimulatedBadge runs={run ? [run] : []} />}
      >
        <Choices
          label="Subject"
          links={published.map(({ runId, subject }) => ({
            label: formatSubjectName(subject),
            href: buildQueryString({ run: runId }),
            current: runId === run?.runId,
          }))}
        />
        {run ? (
          <UnitProjections unitKind={unitKind} unitId={id} run={run} query={query} />
        ) : (
          <Empty title="No projections are published">
            They appear here once an administrator has published them.
          </Empty>
        )}
      </Page>
    );
  };
}
