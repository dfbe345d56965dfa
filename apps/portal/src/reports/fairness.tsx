import {
  formatCount,
  formatInterval,
  formatPercent,
  formatSigned,
  type OptionalNumber,
} from "@chalkline/reports/format";
import { LEVEL_ORDER, LEVELS } from "@chalkline/reports/wording";
import type { ReactNode } from "react";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { Notice } from "../components/content.tsx";
import type { Column } from "../components/table-data.ts";
import { Table } from "../components/table.tsx";

const COMPARISON = graphql(`
  fragment FairnessFifths on FairnessComparison {
    fifths {
      fifth
      units
      studentMean
      meanEstimate {
        value
        lower
        upper
      }
      levels {
        level
        share
      }
    }
    gap {
      value
      lower
      upper
    }
  }
`);

export const FAIRNESS = graphql(
  `
    fragment FairnessValues on FairnessCheck {
      poverty {
        ...FairnessFifths
      }
      intake {
        ...FairnessFifths
      }
    }
  `,
  [COMPARISON],
);

export type Fairness = ResultOf<typeof FAIRNESS>;
type Comparison = ResultOf<typeof COMPARISON>;
type Fifth = Comparison["fifths"][number];

const DIMENSIONS = {
  poverty: {
    ends: ["least poor", "poorest"],
    header: "Free or reduced lunch",
    format: formatPercent,
    missing: "It needs a column frl in the score file, and 10 rated teachers or schools that differ in it.",
  },
  intake: {
    ends: ["lowest-scoring", "highest-scoring"],
    header: "Prior score",
    format: formatSigned,
    missing: "It needs 10 rated teachers or schools.",
  },
};

type Dimension = keyof typeof DIMENSIONS;

const DIMENSION_NAMES = Object.keys(DIMENSIONS) as Dimension[];

const formatMean = (value: OptionalNumber): string => formatSigned(value, 3);

function excludesZero({ lower, upper }: Comparison["gap"]): boolean {
  return lower !== null && upper !== null && lower * upper > 0;
}

/** The dimensions in which the gap between the outer fifths is more than chance. */
export function listSignificantGaps(fairness: Fairness): Dimension[] {
  return DIMENSION_NAMES.filter((name) => fairness[name] && excludesZero(fairness[name].gap));
}

function describeGap(dimension: Dimension, { gap }: Comparison): string {
  const [first, last] = DIMENSIONS[dimension].ends;
  const difference = `The mean estimate with the ${last} students, less that with the ${first}, is ${formatMean(gap.value)}`;
  if (gap.lower === null) return `${difference}. There are too few schools to say whether that is chance.`;
  const verdict = excludesZero(gap) ? "That is more than chance." : "That could be chance.";
  return `${difference} (likely ${formatInterval(gap.lower, gap.upper, formatMean)}). ${verdict}`;
}

function buildColumns(dimension: Dimension, fifths: readonly Fifth[]): Column<Fifth>[] {
  const { ends, header, format } = DIMENSIONS[dimension];
  const getLabel = (row: Fifth): string =>
    [row.fifth, row === fifths[0] && ends[0], row === fifths.at(-1) && ends[1]].filter(Boolean).join(", ");
  return [
    { header: "Fifth", value: getLabel, nowrap: true },
    { header: "Rated", value: (row) => row.units, format: formatCount, priority: "secondary" },
    { header, value: (row) => row.studentMean, format, priority: "secondary" },
    {
      header: "Mean estimate",
      value: (row) => row.meanEstimate.value,
      numeric: true,
      cell: ({ meanEstimate: { value, lower, upper } }) => (
        <>
          {formatMean(value)}{" "}
          {lower !== null && (
            <span className="muted small">({formatInterval(lower, upper, formatMean)})</span>
          )}
        </>
      ),
    },
    { header: "Mean estimate, lower", value: (row) => row.meanEstimate.lower, priority: "download" },
    { header: "Mean estimate, upper", value: (row) => row.meanEstimate.upper, priority: "download" },
    ...LEVEL_ORDER.map((level): Column<Fifth> => ({
      header: LEVELS[level].label,
      value: (row) => row.levels.find((each) => each.level === level)?.share,
      format: formatPercent,
    })),
  ];
}

/** A table for each dimension. `title` starts their titles, and must be unique in the page. */
export function FairnessTables({ fairness, title }: { fairness: Fairness; title: string }): ReactNode {
  return DIMENSION_NAMES.map((dimension) => {
    const comparison = fairness[dimension];
    const heading = `${title} by fifth of ${dimension}`;
    return (
      <div key={dimension} className="stack tight">
        <h3>{heading}</h3>
        {comparison ? (
          <>
            <Notice tone={excludesZero(comparison.gap) ? "caution" : "neutral"}>
              {describeGap(dimension, comparison)}
            </Notice>
            <Table
              title={heading}
              rows={comparison.fifths}
              columns={buildColumns(dimension, comparison.fifths)}
            />
          </>
        ) : (
          <p className="muted">This comparison could not be made. {DIMENSIONS[dimension].missing}</p>
        )}
      </div>
    );
  });
}
