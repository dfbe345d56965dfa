import type { ReactNode } from "react";
import { DistrictPage } from "../../../../district/district-page.tsx";
import { parseRouteParams, type RouteProps } from "../../../../text/url.ts";

export default async function DistrictGroupsRoute(props: RouteProps<"id">): Promise<ReactNode> {
  return <DistrictPage {...await parseRouteParams(props)} tab="/groups" />;
}
