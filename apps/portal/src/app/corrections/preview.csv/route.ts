import { downloadPreview } from "../../../corrections/preview.tsx";
import { parseRequestQuery } from "../../../text/url.ts";

export function GET(request: Request): Promise<Response> {
  return downloadPreview(parseRequestQuery(request));
}
