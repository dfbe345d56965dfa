import { formatDecimal, formatIdentifier, formatPlural } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { graphql, type ResultOf } from "../../api/graphql.ts";
import { Card } from "../../components/layout.tsx";
import { Table } from "../../components/table.tsx";
import { STATISTIC, buildStatisticColumns } from "../statistics.tsx";

export const VARIANCE_SPLIT = graphql(
  `
    fragment VarianceSplitFigures on VarianceSplit {
      method
      persistent
      transient
      carry
      error
      persistentInterval {
        lower
        upper
      }
      transientInterval {
        lower
        upper
      }
      carryInterval {
        lower
        upper
      }
      errorInterval {
        lower
        upper
      }
      windows {
        window
        totalReliability {
          ...StatisticFigures
        }
        persistentReliability {
          ...StatisticFigures
        }
      }
    }
  `,
  [STATISTIC],
);

type Split = ResultOf<typeof VARIANCE_SPLIT>;

const PARTS = [
  ["persistent", "Persistent", 4],
  ["transient", "Transient", 4],
  ["carry", "Carry-over", 2],
  ["error", "Sampling error", 4],
] as const;

export function VarianceSplits({ splits }: { splits: readonly Split[] }): ReactNode {
  if (splits.length === 0) return null;
  const windows = splits.flatMap(({ method, windows }) => windows.map((window) => ({ method, ...window })));
  type Window = (typeof windows)[number];
  return (
    <Card
      title="What lasts, what fades and what is noise"
      description="The variance of annual results, split by each rule, and the reliability that follows for an average of years."
    >
      <Table
        title="Variance components"
        rows={splits}
        columns={[
          { header: "Rule", value: ({ method }) => formatIdentifier(method) },
          ...PARTS.flatMap(([part, label, digits]) =>
            buildStatisticColumns<Split>(
              label,
              (split) => ({ value: split[part], ...split[`${part}Interval`] }),
              (value) => formatDecimal(value, digits),
            ),
          ),
        ]}
      />
      <Table
        title="Reliability of averages"
        rows={windows}
        columns={[
          { header: "Rule", value: ({ method }) => formatIdentifier(method) },
          { header: "Average of", value: ({ window }) => formatPlural(window, "year") },
          ...buildStatisticColumns<Window>(
            "Reliability for those years",
            (row) => row.totalReliability,
            formatDecimal,
          ),
          ...buildStatisticColumns<Window>(
            "Reliability for what persists",
            (row) => row.persistentReliability,
            formatDecimal,
          ),
        ]}
      />
    </Card>
  );
}
