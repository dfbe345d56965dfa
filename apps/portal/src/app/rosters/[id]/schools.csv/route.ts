import { downloadSchools } from "../../../../rosters/school-list.tsx";
import { parseRequestQuery, type RouteProps } from "../../../../text/url.ts";

export async function GET(request: Request, { params }: Pick<RouteProps<"id">, "params">): Promise<Response> {
  return downloadSchools((await params).id, parseRequestQuery(request).show === "outstanding");
}
