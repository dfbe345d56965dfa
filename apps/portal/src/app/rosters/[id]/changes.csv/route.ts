import { downloadChangedLinks } from "../../../../rosters/management.tsx";
import type { RouteProps } from "../../../../text/url.ts";

export async function GET(_: Request, { params }: Pick<RouteProps<"id">, "params">): Promise<Response> {
  return downloadChangedLinks((await params).id);
}
