import type { ReactNode } from "react";
import type { Role, Viewer } from "../api/viewer.ts";
import type { LinkTarget } from "../components/layout.tsx";
import { MainNavigation } from "./main-navigation.tsx";

const OVERVIEW = { label: "Overview", href: "/" };
const SEARCH = { label: "Search", href: "/search" };
const DISTRICTS = { label: "Districts", href: "/districts" };
const DATASETS = { label: "Datasets", href: "/datasets" };
const ROSTERS = { label: "Rosters", href: "/rosters" };
const RELEASES = { label: "Releases", href: "/releases" };
const RUNS = { label: "Runs", href: "/runs" };
const STUDIES = { label: "Studies", href: "/studies" };
const CORRECTIONS = { label: "Corrections", href: "/corrections" };
const USERS = { label: "Users", href: "/users" };
const LOG = { label: "Log", href: "/log" };
const EXPLORER = { label: "API", href: "/explorer" };
const GUIDE = { label: "How to read this", href: "/guide" };

const NAVIGATION: Record<Role, readonly LinkTarget[]> = {
  DISTRICT: [{ label: "My district", href: "/" }, SEARCH, ROSTERS, RELEASES, CORRECTIONS, USERS, GUIDE],
  PRINCIPAL: [{ label: "My school", href: "/" }, ROSTERS, RELEASES, CORRECTIONS, GUIDE],
  TEACHER: [
    { label: "My report", href: "/" },
    ROSTERS,
    RELEASES,
    CORRECTIONS,
    { label: "Who has seen it", href: "/disclosures" },
    GUIDE,
  ],
  RESEARCHER: [OVERVIEW, DISTRICTS, DATASETS, RELEASES, RUNS, STUDIES, SEARCH, EXPLORER],
  REVIEWER: [OVERVIEW, DISTRICTS, SEARCH, LOG, DATASETS, RELEASES, RUNS, STUDIES, CORRECTIONS, EXPLORER],
  ADMIN: [
    OVERVIEW,
    DISTRICTS,
    DATASETS,
    ROSTERS,
    RELEASES,
    RUNS,
    STUDIES,
    SEARCH,
    CORRECTIONS,
    USERS,
    LOG,
    EXPLORER,
  ],
};

export function ViewerMenu({ viewer }: { viewer: Viewer }): ReactNode {
  return (
    <>
      <MainNavigation links={NAVIGATION[viewer.role]} />
      <form className="account" method="post" action="/auth/sign-out">
        <a href="/account">{viewer.email}</a>
        <button>Sign out</button>
      </form>
    </>
  );
}
