import type { Column } from "../components/table-data.ts";
import { buildQueryString, type Query } from "../text/url.ts";

interface RowTest {
  readonly subject: string;
  readonly year: number;
}

type StudentRow = { readonly studentId: string } & (RowTest | { readonly actual: RowTest });

/** A column that starts a request from a student's row, with its year and subject filled in. */
export function buildCorrectionColumn(estimateHref: string, { counted }: Query): Column<StudentRow> {
  return {
    header: "Appeal",
    priority: "screen",
    cell: (row) => {
      const { subject, year } = "actual" in row ? row.actual : row;
      const query = buildQueryString({ counted }, { student: row.studentId, subject, year });
      return (
        <a
          href={`${estimateHref}/correction${query}`}
          aria-label={`Report an error for student ${row.studentId}`}
          className="nowrap"
          rel="nofollow"
        >
          Report an error
        </a>
      );
    },
  };
}
