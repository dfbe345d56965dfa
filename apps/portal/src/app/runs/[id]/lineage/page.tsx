import type { ReactNode } from "react";
import { RunLineage } from "../../../../runs/lineage.tsx";
import { RunPage } from "../../../../runs/run-page.tsx";
import { parseRouteParams, type RouteProps } from "../../../../text/url.ts";

export default async function RunLineagePage(props: RouteProps<"id">): Promise<ReactNode> {
  const address = await parseRouteParams(props);
  return (
    <RunPage id={address.id} tab="lineage">
      <RunLineage {...address} />
    </RunPage>
  );
}
