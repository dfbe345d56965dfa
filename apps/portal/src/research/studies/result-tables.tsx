import { capitalise, formatCount, formatDecimal } from "@chalkline/reports/format";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { executeQuery } from "../../api/client.ts";
import { graphql } from "../../api/graphql.ts";
import { createCsvResponse } from "../../components/csv-response.ts";
import { Card } from "../../components/layout.tsx";
import type { CellValue, Column } from "../../components/table-data.ts";
import { Table } from "../../components/table.tsx";
import { formatRunName } from "../../runs/status.tsx";
import { buildPath, buildQueryString } from "../../text/url.ts";

const TABLES = graphql(`
  query StudyTables($runId: ID!) {
    run(id: $runId) {
      title
      subject
      tables {
        title
        columns
        rows
      }
    }
  }
`);

const MAX_LISTED_ROWS = 200;

type Row = readonly CellValue[];

function buildColumn(header: string, index: number, rows: readonly Row[]): Column<Row> {
  const numbers = rows.map((row) => row[index]).filter((cell) => typeof cell === "number");
  // Whole numbers may be years, which take no thousands separator.
  const formatValue = numbers.every(Number.isInteger) ? String : (value: number) => formatDecimal(value, 4);
  return {
    header: capitalise(header),
    value: (row) => row[index],
    cell: ({ [index]: cell }) => (typeof cell === "number" ? formatValue(cell) : cell),
    numeric: numbers.length > 0,
  };
}

/** The whole of the study's table at `index`. */
export async function downloadResultTable(runId: string, index: number): Promise<Response> {
  const run = (await executeQuery(TABLES, { runId })).run ?? notFound();
  const { title, columns, rows } = run.tables?.[index] ?? notFound();
  return createCsvResponse(
    `${formatRunName(run)} ${title}`,
    columns.map((header, column) => buildColumn(header, column, [])),
    rows as Row[],
  );
}

/** Every table of a study, as the command prints them. */
export async function ResultTables({ runId }: { runId: string }): Promise<ReactNode> {
  const { run } = await executeQuery(TABLES, { runId });
  return run?.tables?.map(({ title, columns, rows: all }, index) => {
    const rows = (all as Row[]).slice(0, MAX_LISTED_ROWS);
    return (
      rows.length > 0 && (
        <Card key={index} title={title}>
          <Table
            title={title}
            rows={rows}
            columns={columns.map((header, column) => buildColumn(header, column, rows))}
            downloadHref={
              all.length > rows.length
                ? buildPath`/studies/${runId}/table.csv` + buildQueryString({}, { index })
                : undefined
            }
            footer={
              all.length > rows.length &&
              `The first ${MAX_LISTED_ROWS} of ${formatCount(all.length)} rows. The download has them all.`
            }
          />
        </Card>
      )
    );
  });
}
