import {
  capitalise,
  formatDecimal,
  formatNumber,
  formatPercent,
  formatSchoolYear,
  formatSigned,
} from "@chalkline/reports/format";
import { graphql, type ResultOf } from "../api/graphql.ts";
import type { Column } from "../components/table-data.ts";

export const STUDENTS = graphql(`
  query Students($id: ID!, $first: Int!, $counted: String, $leftOut: String) {
    estimate(id: $id) {
      explanation {
        counted(first: $first, after: $counted) {
          totalCount
          pageInfo {
            hasNextPage
            endCursor
          }
          nodes {
            studentId
            predictedScore
            growthPercentile
            share
            contribution
            actual {
              subject
              year
              grade
              score
              source {
                file
                line
              }
            }
            priors {
              subject
              year
              score
              source {
                file
                line
              }
            }
            link {
              file
              line
            }
          }
        }
        leftOut(first: $first, after: $leftOut) {
          totalCount
          pageInfo {
            hasNextPage
            endCursor
          }
          nodes {
            studentId
            subject
            year
            grade
            reason
            source {
              file
              line
            }
          }
        }
        otherStudents {
          students
          contribution
        }
        otherLeftOut
      }
    }
  }
`);

type Explanation = NonNullable<NonNullable<ResultOf<typeof STUDENTS>["estimate"]>["explanation"]>;
export type Counted = Explanation["counted"]["nodes"][number];
export type LeftOut = Explanation["leftOut"]["nodes"][number];

function formatSourceLocation(source: LeftOut["source"]): string | null {
  return source && `${source.file}, line ${source.line}`;
}

/** A score from before the previous year is shown with its year. */
function formatEarlierScores({ actual, priors }: Counted): string {
  return priors
    .map(({ subject, year, score }) => {
      const suffix = year === actual.year - 1 ? "" : `\u00a0(${formatSchoolYear(year)})`;
      return `${subject}\u00a0${formatNumber(score)}${suffix}`;
    })
    .join(", ");
}

export const COUNTED_COLUMNS: readonly Column<Counted>[] = [
  { header: "Student", value: ({ studentId }) => studentId },
  { header: "Year", value: ({ actual }) => formatSchoolYear(actual.year), nowrap: true },
  { header: "Subject", value: ({ actual }) => actual.subject, priority: "download" },
  { header: "Grade", value: ({ actual }) => actual.grade, priority: "download" },
  {
    header: "Earlier scores",
    value: formatEarlierScores,
    priority: "secondary",
  },
  { header: "Predicted", value: (row) => row.predictedScore, format: (score) => formatDecimal(score, 1) },
  {
    header: "Scored",
    value: (row) => row.actual.score,
    numeric: true,
    cell: ({ actual, growthPercentile }) =>
      formatNumber(actual.score) +
      (growthPercentile === null ? "" : ` (growth percentile ${growthPercentile})`),
  },
  { header: "Share", value: (row) => row.share, format: formatPercent, priority: "secondary" },
  {
    header: "Adds",
    value: (row) => row.contribution,
    format: (part) => formatSigned(part, 4),
    priority: "secondary",
  },
  { header: "Source", value: ({ actual }) => formatSourceLocation(actual.source), priority: "secondary" },
  {
    header: "Sources of earlier scores",
    value: ({ priors }) =>
      priors
        .map(({ source }) => formatSourceLocation(source))
        .filter(Boolean)
        .join("; "),
    priority: "download",
  },
  {
    header: "Source of the link",
    value: ({ link }) => formatSourceLocation(link),
    priority: "download",
  },
  { header: "Growth percentile", value: (row) => row.growthPercentile, priority: "download" },
];

export const LEFT_OUT_COLUMNS: readonly Column<LeftOut>[] = [
  { header: "Student", value: ({ studentId }) => studentId },
  { header: "Year", value: ({ year }) => formatSchoolYear(year), nowrap: true },
  { header: "Subject", value: ({ subject }) => subject, priority: "download" },
  { header: "Grade", value: ({ grade }) => grade, priority: "secondary" },
  { header: "Why", value: ({ reason }) => capitalise(reason) },
  { header: "Source", value: ({ source }) => formatSourceLocation(source), priority: "secondary" },
];

/** The API gives researchers no source lines. */
export function omitEmptySource<Row extends Counted | LeftOut>(
  columns: readonly Column<Row>[],
  rows: readonly Row[],
): readonly Column<Row>[] {
  const hasSource = rows.some((row) => ("actual" in row ? row.actual.source : row.source) !== null);
  return hasSource ? columns : columns.filter(({ header }) => header !== "Source");
}
