import { loadAllNodes } from "@chalkline/api-client";
import { formatSchoolYear, formatTimestamp } from "@chalkline/reports/format";
import { formatSchoolName } from "@chalkline/reports/wording";
import { notFound } from "next/navigation";
import { executeQuery } from "../api/client.ts";
import { Badge } from "../components/content.tsx";
import { createCsvResponse } from "../components/csv-response.ts";
import type { Column } from "../components/table-data.ts";
import { buildQueryString } from "../text/url.ts";
import { ROSTER_WINDOW, type RosterWindow } from "./queries.ts";

export const SCHOOL_COLUMNS: readonly Column<RosterWindow["schools"]["nodes"][number]>[] = [
  {
    header: "School",
    value: ({ schoolId: id, name }) => formatSchoolName({ id, name }),
    cell: ({ schoolId: id, name }) => (
      <a href={buildQueryString({ school: id })}>{formatSchoolName({ id, name })}</a>
    ),
  },
  {
    header: "Teachers submitted",
    value: ({ teachers }) =>
      `${teachers.filter(({ submittedAt }) => submittedAt).length} of ${teachers.length}`,
  },
  {
    header: "Approved",
    value: ({ approvedAt }) => approvedAt,
    cell: ({ approvedAt }) =>
      approvedAt ? formatTimestamp(approvedAt) : <Badge tone="caution">Outstanding</Badge>,
  },
];

export async function downloadSchools(id: string, outstanding: boolean): Promise<Response> {
  let year = 0;
  const schools = await loadAllNodes(async (after) => {
    const window = (await executeQuery(ROSTER_WINDOW, { id, after, outstanding })).rosterWindow ?? notFound();
    year = window.year;
    return window.schools;
  });
  const title = `${formatSchoolYear(year)} rosters: ${outstanding ? "outstanding" : "all"} schools`;
  return createCsvResponse(title, SCHOOL_COLUMNS, schools);
}
