import type { ReactNode } from "react";
import { Fit } from "../../../../research/fit.tsx";
import { RunPage } from "../../../../runs/run-page.tsx";
import { parseRouteParams, type RouteProps } from "../../../../text/url.ts";

export default async function RunFitPage(props: RouteProps<"id">): Promise<ReactNode> {
  const address = await parseRouteParams(props);
  return (
    <RunPage id={address.id} tab="fit">
      <Fit {...address} />
    </RunPage>
  );
}
