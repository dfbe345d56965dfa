import { loadAllNodes, type Connection } from "@chalkline/api-client";
import { formatIdentifier } from "@chalkline/reports/format";
import { formatPeriodName, formatSubjectName, formatUnitName } from "@chalkline/reports/wording";
import { notFound } from "next/navigation";
import { executeQuery } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import { createCsvResponse } from "../components/csv-response.ts";
import type { Column } from "../components/table-data.ts";
import { STUDENTS, type Counted, type LeftOut } from "./student-data.ts";

const ESTIMATE_NAME = graphql(`
  query EstimateName($id: ID!) {
    estimate(id: $id) {
      unitKind
      unitId
      unitName
      span
      year
      grade
      run {
        subject
      }
    }
  }
`);

/** The estimate's unit, subject and period, for the name of a download. */
export async function loadEstimateName(id: string): Promise<string> {
  const estimate = (await executeQuery(ESTIMATE_NAME, { id })).estimate ?? notFound();
  return [formatUnitName(estimate), formatSubjectName(estimate.run.subject), formatPeriodName(estimate)].join(
    " ",
  );
}

interface Lists {
  readonly counted: Counted;
  readonly leftOut: LeftOut;
}

/** The route of one whole list of an estimate's students. */
export function createStudentCsvRoute<List extends keyof Lists>(
  list: List,
  columns: readonly Column<Lists[List]>[],
): (request: Request, context: { params: Promise<{ id: string }> }) => Promise<Response> {
  return async (_, { params }) => {
    const { id } = await params;
    const rows = await loadAllNodes(async (after) => {
      const { estimate } = await executeQuery(STUDENTS, { id, first: 1000, [list]: after });
      const lists: { [Name in keyof Lists]: Connection<Lists[Name]> } = estimate?.explanation ?? notFound();
      return lists[list];
    });
    return createCsvResponse(`${await loadEstimateName(id)} ${formatIdentifier(list)}`, columns, rows);
  };
}
