import { downloadSearchResults } from "../../../search/results.tsx";
import { parseRequestQuery } from "../../../text/url.ts";

export function GET(request: Request): Promise<Response> {
  return downloadSearchResults(parseRequestQuery(request));
}
