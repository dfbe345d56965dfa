import { loadAllNodes } from "@chalkline/api-client";
import { createCsvResponse } from "../../../components/csv-response.ts";
import { CORRECTION_COLUMNS, loadCorrectionPage } from "../../../corrections/listing.tsx";
import { parseRequestQuery } from "../../../text/url.ts";

export async function GET(request: Request): Promise<Response> {
  const query = parseRequestQuery(request);
  const corrections = await loadAllNodes((after) =>
    loadCorrectionPage({ ...query, after: after ?? undefined }),
  );
  return createCsvResponse("Requests", CORRECTION_COLUMNS, corrections);
}
