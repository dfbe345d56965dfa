import type { ReactNode } from "react";
import { AllDistrictsPage } from "../../district/all-districts-page.tsx";
import { parseRouteParams, type RouteProps } from "../../text/url.ts";

export default async function DistrictsPage(props: RouteProps): Promise<ReactNode> {
  return <AllDistrictsPage query={(await parseRouteParams(props)).query} />;
}
