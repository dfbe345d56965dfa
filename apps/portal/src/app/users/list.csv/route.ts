import { loadAllNodes } from "@chalkline/api-client";
import { createCsvResponse } from "../../../components/csv-response.ts";
import { parseRequestQuery } from "../../../text/url.ts";
import { loadUserPage, USER_COLUMNS } from "../../../users/user-list.tsx";

export async function GET(request: Request): Promise<Response> {
  const query = parseRequestQuery(request);
  const users = await loadAllNodes((after) => loadUserPage({ ...query, after: after ?? undefined }, 1000));
  return createCsvResponse("Users", USER_COLUMNS, users);
}
