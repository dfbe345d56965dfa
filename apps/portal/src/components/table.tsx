import { MISSING } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { buildDataUrl, buildQueryString, type Query } from "../text/url.ts";
import { Empty } from "./content.tsx";
import { buildDownloadName } from "./download-name.ts";
import { resolveColumn, slugify, sortRows, formatCsv, type Column } from "./table-data.ts";

export interface TableProps<Row> {
  /** Names the table for screen readers, its CSV file and its sort parameter in the URL. Unique in a page. */
  readonly title: string;
  readonly columns: readonly Column<Row>[];
  readonly rows: readonly Row[];
  /** Given the page's query, the headers become links that sort the rows. */
  readonly sortWith?: Query;
  /** What all rows share, such as their subject and period. The CSV has it in its name and first columns. */
  readonly about?: Readonly<Record<string, string>>;
  /** Limits the rows that are displayed. The download has them all. */
  readonly maxRows?: number;
  readonly empty?: ReactNode;
  readonly footer?: ReactNode;
  /** The download URL of the whole table, where `rows` is one page of it. Null for no download. */
  readonly downloadHref?: string | null;
  readonly downloadLabel?: string;
}

function getCellClassName<Row>({ numeric, nowrap, priority }: Column<Row>): string | undefined {
  return [numeric && "numeric", nowrap && "nowrap", priority].filter(Boolean).join(" ") || undefined;
}

export function Table<Row>({
  title,
  columns: declared,
  rows,
  sortWith,
  about = {},
  maxRows = Infinity,
  empty,
  footer,
  downloadHref,
  downloadLabel = "Download CSV",
}: TableProps<Row>): ReactNode {
  if (rows.length === 0) return empty ?? <Empty title="Nothing to show" />;

  const columns = declared.map(resolveColumn);
  const id = slugify(title);
  const sortKey = `sort-${id}`;
  const order = sortWith?.[sortKey] ?? "";
  const descending = order.startsWith("-");
  const sortColumn = columns.find(({ header }) => slugify(header) === order.replace(/^-/, ""));
  const sorted = sortColumn?.value ? sortRows(rows, sortColumn.value, descending) : rows;
  const visibleColumns = columns.filter(({ priority }) => priority !== "download");

  const renderHeading = (column: Column<Row>): ReactNode => {
    if (!sortWith || !column.value) return column.header;
    const nextDescending = column === sortColumn ? !descending : column.numeric;
    const nextOrder = `${nextDescending ? "-" : ""}${slugify(column.header)}`;
    return (
      <a href={`${buildQueryString(sortWith, { [sortKey]: nextOrder })}#${id}`} rel="nofollow">
        {column.header}
      </a>
    );
  };
  const aboutColumns = Object.entries(about).map(([header, text]) => ({ header, value: () => text }));
  const direction = descending ? "descending" : "ascending";

  return (
    <div className="stack tight" id={id}>
      <div className="table-scroll" tabIndex={0} role="group" aria-label={title}>
        <table>
          <caption className="visually-hidden">{title}</caption>
          <thead>
            <tr>
              {visibleColumns.map((column, index) => (
                <th
                  key={index}
                  scope="col"
                  className={getCellClassName(column)}
                  aria-sort={column === sortColumn ? direction : undefined}
                >
                  {renderHeading(column)}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {sorted.slice(0, maxRows).map((row, rowIndex) => (
              <tr key={rowIndex}>
                {visibleColumns.map((column, index) => {
                  const Cell = index === 0 ? "th" : "td";
                  return (
                    <Cell
                      key={index}
                      scope={index === 0 ? "row" : undefined}
                      className={getCellClassName(column)}
                    >
                      {(column.cell ?? column.value)?.(row) ?? MISSING}
                    </Cell>
                  );
                })}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <div className="table-footer">
        <div className="row">{footer}</div>
        {downloadHref !== null && (
          <a
            href={downloadHref ?? buildDataUrl("text/csv", formatCsv([...aboutColumns, ...columns], sorted))}
            download={downloadHref ? "" : buildDownloadName([title, ...Object.values(about)])}
            aria-label={`${downloadLabel}: ${title}`}
          >
            {downloadLabel}
          </a>
        )}
      </div>
    </div>
  );
}
