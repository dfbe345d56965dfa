import type { ReactNode } from "react";
import { Table, type TableProps } from "../components/table.tsx";

/** A chart with the same numbers as a table, which can be downloaded. */
export function Figure<Row>({ children, ...table }: TableProps<Row> & { children: ReactNode }): ReactNode {
  if (table.rows.length === 0) return <Table {...table} />;
  return (
    <figure className="stack tight">
      {children}
      <details>
        <summary>Show as a table</summary>
        <Table {...table} />
      </details>
    </figure>
  );
}
