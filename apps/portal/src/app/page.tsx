import type { ComponentType, ReactNode } from "react";
import { requireViewer, type Role } from "../api/viewer.ts";
import { StaffHome } from "../home/staff-home.tsx";
import { DistrictHome, PrincipalHome, TeacherHome } from "../home/educator-home.tsx";
import { parseRouteParams, type Query, type RouteProps } from "../text/url.ts";

const HOME_PAGES: Record<Role, ComponentType<{ query: Query }>> = {
  DISTRICT: DistrictHome,
  PRINCIPAL: PrincipalHome,
  TEACHER: TeacherHome,
  RESEARCHER: StaffHome,
  REVIEWER: StaffHome,
  ADMIN: StaffHome,
};

export default async function HomePage(props: RouteProps): Promise<ReactNode> {
  const { role } = await requireViewer();
  const { query } = await parseRouteParams(props);
  const Home = HOME_PAGES[role];
  return <Home query={query} />;
}
