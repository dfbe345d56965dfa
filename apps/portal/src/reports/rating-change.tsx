import { formatPercent, formatSchoolYear, formatSigned } from "@chalkline/reports/format";
import { buildYearWeights, computeDisplayedChange } from "@chalkline/reports/selection";
import { describeRatingChange, formatPeriodName, formatSubjectName } from "@chalkline/reports/wording";
import type { ReactNode } from "react";
import { executeQuery } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import { BarChart } from "../charts/charts.tsx";
import { Figure } from "../charts/figure.tsx";
import { Card } from "../components/layout.tsx";
import { Table } from "../components/table.tsx";
import { buildEstimateColumns } from "./columns.tsx";
import type { Estimate, Report } from "./fragments.ts";

const RATING_HISTORY = graphql(`
  query RatingHistory($id: ID!) {
    estimate(id: $id) {
      ratingHistory {
        year
        previous
        reason
        expiredYears
        weights {
          year
          weight
        }
      }
    }
  }
`);

interface RatingChangeProps {
  readonly report: Report;
  /** One unit's estimates in that run. */
  readonly estimates: readonly Estimate[];
}

/** What each new year did to a multi-year rating, and each year's weight in the latest. */
export async function RatingChange({ report, estimates }: RatingChangeProps): Promise<ReactNode> {
  const ratings = estimates
    .filter(({ span, estimate }) => span === "TO_DATE" && estimate !== null)
    .sort((a, b) => b.lastYear - a.lastYear);
  if (ratings.length === 0) return null;
  const [rating] = ratings;
  const history = (await executeQuery(RATING_HISTORY, { id: rating.id })).estimate?.ratingHistory ?? [];
  const latest = history.find(({ year }) => year === rating.year);
  if (!latest) return null;
  const getPrevious = (row: Estimate): number | null =>
    history.find(({ year }) => year === row.year)?.previous ?? null;
  const computeChange = (row: Estimate): number | null => {
    const previous = getPrevious(row);
    return previous === null || row.estimate === null ? null : computeDisplayedChange(previous, row.estimate);
  };
  const isPreviousRedacted =
    latest.previous === null && latest.weights.length + latest.expiredYears.length > 1;
  const bars = buildYearWeights(latest.weights);
  const about = { Subject: formatSubjectName(report.subject) };
  return (
    <>
      <Card
        title="Why the multi-year result changed"
        description={
          isPreviousRedacted
            ? latest.reason
            : describeRatingChange(latest.year, computeChange(rating), latest.expiredYears)
        }
      >
        <Table
          title="Multi-year results"
          about={about}
          rows={ratings}
          columns={[
            {
              header: "Up to",
              value: ({ lastYear }) => formatSchoolYear(lastYear),
              cell: ({ lastYear }) => <span className="nowrap">{formatSchoolYear(lastYear)}</span>,
            },
            { header: "Growth before", value: getPrevious, format: formatSigned, priority: "secondary" },
            { header: "Change", value: computeChange, format: formatSigned },
            ...buildEstimateColumns(report),
          ]}
        />
        <p className="muted">
          A multi-year result estimates the part of growth that lasts from year to year, so even the earliest
          one can differ from that year's own result.
        </p>
      </Card>
      <Card
        title="How much each year counts"
        description={`In the multi-year result to ${formatSchoolYear(latest.year)}. A year with more evidence counts for more. What the evidence leaves open goes to the average, which is zero.`}
      >
        <Figure
          title="Weight of each year"
          about={{ ...about, Period: formatPeriodName(rating) }}
          rows={bars}
          columns={[
            { header: "Year", value: ({ label }) => label },
            { header: "Weight", value: ({ value }) => value, format: formatPercent },
          ]}
        >
          <BarChart label="Each year's weight in the multi-year result" bars={bars} format={formatPercent} />
        </Figure>
      </Card>
    </>
  );
}
