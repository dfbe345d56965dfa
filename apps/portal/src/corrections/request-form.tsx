import { formatNumber, formatSchoolYear } from "@chalkline/reports/format";
import { formatSubjectName, formatTeacherName } from "@chalkline/reports/wording";
import type { ReactNode } from "react";
import { tryOperation } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import { hasPermission } from "../api/viewer.ts";
import { ActionForm } from "../components/action-form.tsx";
import { Notice } from "../components/content.tsx";
import type { Option } from "../components/fields.tsx";
import { Card } from "../components/layout.tsx";
import { describeAppeals, RELEASE_SUMMARY } from "../releases/summary.tsx";
import type { Estimate } from "../reports/fragments.ts";
import { UNIT_KIND_VIEWS } from "../reports/unit-kinds.ts";
import type { Query } from "../text/url.ts";
import { requestCorrection } from "./actions.ts";
import { RequestFields } from "./request-fields.tsx";

// `counted` is the cursor of the page of students that the request started from.
const REQUEST_CHOICES = graphql(
  `
    query RequestChoices($id: ID!, $counted: String) {
      estimate(id: $id) {
        run {
          subject
          release {
            ...ReleaseSummary
          }
        }
        otherTeachers {
          id
          name
        }
        explanation {
          parts {
            subject
            year
          }
          counted(first: 50, after: $counted) {
            nodes {
              studentId
              actual {
                subject
                year
                score
              }
              priors {
                subject
                year
                score
              }
            }
          }
        }
      }
    }
  `,
  [RELEASE_SUMMARY],
);

const MISSING_STUDENT = { value: "ADD_LINK", label: "A student is missing" };
const WRONG_SCORE = { value: "SCORE", label: "A score is wrong" };
const WRONG_LINKS = [
  { value: "REMOVE_LINK", label: "This teacher did not teach this student" },
  { value: "MOVE_LINK", label: "This student belongs to another teacher" },
  { value: "ADD_LINK", label: "The teacher's share of this student is wrong" },
];

/** One option for each distinct year and subject. */
function buildTestOptions(tests: readonly { subject: string; year: number; score?: number }[]): Option[] {
  const options = tests.map(({ subject, year, score }) => ({
    value: `${year} ${subject}`,
    label: `${formatSubjectName(subject)}, ${formatSchoolYear(year)}${score === undefined ? "" : `: now ${formatNumber(score)}`}`,
  }));
  return [...new Map(options.map((option) => [option.value, option])).values()];
}

/** The form for the row that `query` names by `student`, `year` and `subject`, or else for a missing student. */
export async function RequestForm({
  estimate,
  query,
}: {
  estimate: Estimate;
  query: Query;
}): Promise<ReactNode> {
  const { data, problem } = await tryOperation(REQUEST_CHOICES, { id: estimate.id, counted: query.counted });
  if (!data?.estimate?.explanation)
    return (
      <Notice tone="caution" title="No correction can be asked for">
        {problem}
      </Notice>
    );
  const { run, explanation, otherTeachers } = data.estimate;
  const appeals = run.release && describeAppeals(run.release);
  if (appeals && !run.release?.appealsOpen && !(await hasPermission("correction:decide")))
    return (
      <Notice tone="caution" title="Appeals have closed">
        {appeals}. An administrator can still make a request for you.
      </Notice>
    );

  const { student: studentId, subject = run.subject ?? "", year = estimate.lastYear } = query;
  const { hasRosterLinks } = UNIT_KIND_VIEWS[estimate.unitKind];
  const instruction = studentId === undefined && (
    <Notice>For a wrong score or a wrong link, choose “Report an error” in that student's row below.</Notice>
  );
  if (studentId === undefined && !hasRosterLinks) return instruction;
  const rowTest = { subject, year: Number(year) };
  const row = explanation.counted.nodes.find(
    ({ studentId: id, actual }) =>
      id === studentId && actual.subject === subject && actual.year === rowTest.year,
  );
  const teachers = (otherTeachers ?? []).map((other) => ({
    value: other.id,
    label: formatTeacherName(other),
  }));
  const linkKinds = WRONG_LINKS.filter(
    ({ value }) => hasRosterLinks && (value !== "MOVE_LINK" || teachers.length > 0),
  );
  const parts = explanation.parts.toSorted((a, b) => b.year - a.year);
  return (
    <>
      {instruction}
      <Card
        title={
          studentId === undefined ? "Add a missing student" : `Correct the record of student ${studentId}`
        }
        description={`An administrator sees what the change would do, then accepts or declines it with a reason. Nothing changes until then.${appeals ? ` Appeals: ${appeals}.` : ""}`}
      >
        <ActionForm
          action={requestCorrection}
          submit="Send the request"
          variant="primary"
          values={{ estimateId: estimate.id, teacherId: estimate.unitId, ...(studentId && { studentId }) }}
        >
          <RequestFields
            kinds={studentId === undefined ? [MISSING_STUDENT] : [...linkKinds, WRONG_SCORE]}
            tests={buildTestOptions(row ? [row.actual, ...row.priors] : [rowTest])}
            classes={buildTestOptions(studentId === undefined && parts.length > 0 ? parts : [rowTest])}
            otherTeachers={studentId === undefined ? [] : teachers}
            asksForStudent={studentId === undefined}
          />
        </ActionForm>
      </Card>
    </>
  );
}
