import { downloadComparison } from "../../../../research/run-comparison.tsx";
import { parseRequestQuery } from "../../../../text/url.ts";

export function GET(request: Request): Promise<Response> {
  return downloadComparison(parseRequestQuery(request));
}
