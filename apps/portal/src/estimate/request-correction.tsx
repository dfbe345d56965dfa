import type { ReactNode } from "react";
import { requireViewer } from "../api/viewer.ts";
import { RequestForm } from "../corrections/request-form.tsx";
import type { EstimateProps } from "./estimate-page.tsx";
import { Students } from "./students.tsx";

export async function RequestCorrection({ estimate, query }: EstimateProps): Promise<ReactNode> {
  await requireViewer("correction:request");
  if (query.student !== undefined) return <RequestForm estimate={estimate} query={query} />;
  return (
    <>
      <RequestForm estimate={estimate} query={query} />
      <Students estimate={estimate} query={query} hasCorrectionButton={false} />
    </>
  );
}
