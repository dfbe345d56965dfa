import type { ReactNode } from "react";
import { RunSummary } from "../../../runs/summary.tsx";
import { RunPage } from "../../../runs/run-page.tsx";
import { parseRouteParams, type RouteProps } from "../../../text/url.ts";

export default async function RunSummaryPage(props: RouteProps<"id">): Promise<ReactNode> {
  const address = await parseRouteParams(props);
  return (
    <RunPage id={address.id} tab="summary">
      <RunSummary {...address} />
    </RunPage>
  );
}
