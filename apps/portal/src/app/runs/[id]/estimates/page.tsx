import type { ReactNode } from "react";
import { RunEstimates } from "../../../../runs/estimates.tsx";
import { RunPage } from "../../../../runs/run-page.tsx";
import { parseRouteParams, type RouteProps } from "../../../../text/url.ts";

export default async function RunEstimatesPage(props: RouteProps<"id">): Promise<ReactNode> {
  const address = await parseRouteParams(props);
  return (
    <RunPage id={address.id} tab="estimates">
      <RunEstimates {...address} />
    </RunPage>
  );
}
