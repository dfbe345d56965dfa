import type { ReactNode } from "react";
import { DatasetPage } from "../../../datasets/dataset-page.tsx";
import { parseRouteParams, type RouteProps } from "../../../text/url.ts";

export default async function DatasetRoute(props: RouteProps<"id">): Promise<ReactNode> {
  return <DatasetPage {...await parseRouteParams(props)} />;
}
