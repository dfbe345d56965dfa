import type { ReactNode } from "react";
import { TeacherPage } from "../../../teacher/teacher-page.tsx";
import { parseRouteParams, type RouteProps } from "../../../text/url.ts";

export default async function TeacherRoute(props: RouteProps<"id">): Promise<ReactNode> {
  return <TeacherPage {...await parseRouteParams(props)} />;
}
