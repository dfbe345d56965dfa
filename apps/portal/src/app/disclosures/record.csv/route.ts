import { loadAllNodes } from "@chalkline/api-client";
import { executeQuery } from "../../../api/client.ts";
import { createCsvResponse } from "../../../components/csv-response.ts";
import { DISCLOSURE_COLUMNS, RECORD_OF_DISCLOSURES } from "../../../log/disclosure-table.tsx";

/** The whole record of one teacher or student. */
export async function GET(request: Request): Promise<Response> {
  const { searchParams } = new URL(request.url);
  const person = { teacherId: searchParams.get("teacherId"), studentId: searchParams.get("studentId") };
  const rows = await loadAllNodes(
    async (after) =>
      (await executeQuery(RECORD_OF_DISCLOSURES, { ...person, first: 1000, after })).disclosures,
  );
  return createCsvResponse("Record of disclosures", DISCLOSURE_COLUMNS, rows);
}
