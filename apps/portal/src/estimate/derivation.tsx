import {
  capitalise,
  formatCount,
  formatGradeName,
  formatNumber,
  formatPercent,
  formatSchoolYear,
  formatSigned,
} from "@chalkline/reports/format";
import { roundToTotal, SHRINKAGE_LABEL } from "@chalkline/reports/selection";
import { formatPeriodName } from "@chalkline/reports/wording";
import type { ReactNode } from "react";
import { tryOperation } from "../api/client.ts";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { Notice } from "../components/content.tsx";
import { Card } from "../components/layout.tsx";
import { Table } from "../components/table.tsx";
import type { Estimate } from "../reports/fragments.ts";
import { getEstimateHref } from "../reports/links.ts";

const DERIVATION = graphql(`
  query Derivation($id: ID!) {
    estimate(id: $id) {
      explanation {
        steps {
          name
          description
          value
        }
        parts {
          subject
          year
          grade
          students
          growth
          weight
          contribution
        }
        otherParts {
          students
          contribution
        }
      }
    }
  }
`);

type Explanation = NonNullable<NonNullable<ResultOf<typeof DERIVATION>["estimate"]>["explanation"]>;

interface Part {
  readonly label: string;
  readonly students?: number;
  readonly growth?: number;
  readonly weight: number;
  readonly contribution: number;
}

/** The rows of the arithmetic. The last takes the weight that the visible parts leave of 100%. */
function listParts({ parts, otherParts }: Explanation): Part[] {
  const visibleParts = parts.map((part) => ({
    ...part,
    label: [
      formatSchoolYear(part.year),
      part.grade !== null && formatGradeName(part.grade).toLowerCase(),
      part.subject,
    ]
      .filter(Boolean)
      .join(", "),
  }));
  const weight = parts.reduce((rest, part) => rest - part.weight, 1);
  return [
    ...visibleParts,
    otherParts
      ? {
          ...otherParts,
          weight,
          label: `Students of other schools, and the ${SHRINKAGE_LABEL.toLowerCase()}`,
        }
      : { label: SHRINKAGE_LABEL, growth: 0, weight, contribution: 0 },
  ];
}

export async function Derivation({ estimate }: { estimate: Estimate }): Promise<ReactNode> {
  const { data, problem } = await tryOperation(DERIVATION, { id: estimate.id });
  const explanation = data?.estimate?.explanation;
  if (!explanation)
    return (
      <Notice tone="caution" title="The arithmetic cannot be shown">
        {problem}
      </Notice>
    );
  const parts = listParts(explanation);
  const total = parts.reduce((sum, { contribution }) => sum + contribution, 0);
  const weights = roundToTotal(
    parts.map(({ weight }) => weight),
    1,
    3,
  );
  const contributions = roundToTotal(
    parts.map(({ contribution }) => contribution),
    total,
    4,
  );
  const about = { Period: formatPeriodName(estimate) };
  return (
    <Card
      id="derivation"
      title="The arithmetic"
      description="Growth is each student's score less the score predicted for them. It is averaged by group, and each group is weighted by how much evidence it gives. The weight that is left over pulls the result toward the average."
    >
      <Table
        title="Parts of the estimate"
        about={about}
        rows={parts}
        columns={[
          { header: "Group", value: ({ label }) => label },
          { header: "Students", value: (part) => part.students, format: formatCount, priority: "secondary" },
          {
            header: "Growth as measured",
            value: (part) => part.growth,
            format: (growth) => formatSigned(growth, 3),
          },
          {
            header: "× Weight",
            value: (part) => part.weight,
            numeric: true,
            cell: (part) => formatPercent(weights[parts.indexOf(part)], 1),
          },
          {
            header: "= Adds",
            value: (part) => part.contribution,
            numeric: true,
            cell: (part) => formatSigned(contributions[parts.indexOf(part)], 4),
          },
        ]}
        footer={
          <span>
            These add up to <strong>{formatSigned(total, 4)}</strong>, from unrounded figures.{" "}
            <a href={`${getEstimateHref(estimate)}/students`}>See each student's part</a>
          </span>
        }
      />
      <details>
        <summary>Every step, through to the pull toward the average</summary>
        <Table
          title="Steps of the arithmetic"
          about={about}
          rows={explanation.steps}
          columns={[
            { header: "Step", value: ({ name }) => capitalise(name) },
            { header: "How it is found", value: ({ description }) => description },
            { header: "Value", value: (step) => step.value, format: formatNumber },
          ]}
        />
      </details>
    </Card>
  );
}
