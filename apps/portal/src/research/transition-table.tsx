import { formatPercent } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import type { Column } from "../components/table-data.ts";
import { Table } from "../components/table.tsx";

interface TransitionTableProps<Step> {
  readonly title: string;
  /** Says what the rows and the columns are. */
  readonly corner: string;
  readonly steps: readonly Step[];
  readonly getLabel: (step: Step) => string;
  readonly moves: readonly { readonly from: Step; readonly to: Step; readonly count: number }[];
}

/** Where the units of each level or quintile end up, as shares of their row. */
export function TransitionTable<Step>({
  title,
  corner,
  steps,
  getLabel,
  moves,
}: TransitionTableProps<Step>): ReactNode {
  const findMovesFrom = (from: Step): typeof moves => moves.filter((move) => move.from === from);
  const countMovesFrom = (from: Step): number =>
    findMovesFrom(from).reduce((sum, move) => sum + move.count, 0);
  const computeShare = (from: Step, to: Step): number | null =>
    countMovesFrom(from) === 0
      ? null
      : (findMovesFrom(from).find((move) => move.to === to)?.count ?? 0) / countMovesFrom(from);
  const buildShareColumn = (to: Step): Column<Step> => ({
    header: getLabel(to),
    numeric: true,
    value: (from) => computeShare(from, to),
    cell: (from) => (
      <span className="share" style={{ backgroundSize: `${100 * (computeShare(from, to) ?? 0)}% 100%` }}>
        {formatPercent(computeShare(from, to))}
      </span>
    ),
  });
  return (
    <Table
      title={title}
      rows={steps}
      columns={[
        { header: corner, value: getLabel },
        ...steps.map(buildShareColumn),
        { header: "Count", value: countMovesFrom, numeric: true, priority: "secondary" },
      ]}
    />
  );
}
