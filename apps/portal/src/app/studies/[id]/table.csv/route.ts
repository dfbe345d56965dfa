import { downloadResultTable } from "../../../../research/studies/result-tables.tsx";
import { parseRequestQuery } from "../../../../text/url.ts";

export async function GET(
  request: Request,
  { params }: { params: Promise<{ id: string }> },
): Promise<Response> {
  return downloadResultTable((await params).id, Number(parseRequestQuery(request).index));
}
