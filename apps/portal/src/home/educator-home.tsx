import { formatSchoolName } from "@chalkline/reports/wording";
import type { ReactNode } from "react";
import { executeQuery } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import { Empty } from "../components/content.tsx";
import { Page, Tiles } from "../components/layout.tsx";
import { DistrictPage } from "../district/district-page.tsx";
import { loadDistricts, loadPublishedReports } from "../district/queries.ts";
import { UnitComparison } from "../district/unit-comparison.tsx";
import { SimulatedBadge } from "../reports/labels.tsx";
import { SchoolOverview } from "../school/overview.tsx";
import { SchoolPage } from "../school/school-page.tsx";
import { TeacherPage } from "../teacher/teacher-page.tsx";
import { buildPath, type Query } from "../text/url.ts";

const OWN_SCHOOLS = graphql(`
  query OwnSchools {
    schools(first: 1000) {
      nodes {
        id
        name
      }
    }
  }
`);

const OWN_RECORD = graphql(`
  query OwnRecord {
    teachers(first: 1) {
      nodes {
        id
      }
    }
  }
`);

function EmptyHome({ title }: { title: string }): ReactNode {
  return (
    <Page title={title}>
      <Empty title="Nothing is published for you yet">
        Results appear here once an administrator has published them. If you expected some, ask them to check
        the ids on your account.
      </Empty>
    </Page>
  );
}

export async function PrincipalHome({ query }: { query: Query }): Promise<ReactNode> {
  const schools = (await executeQuery(OWN_SCHOOLS, {})).schools.nodes;
  if (schools.length === 0) return <EmptyHome title="Your school" />;
  if (schools.length === 1)
    return <SchoolPage id={schools[0].id} query={query} tab="" content={SchoolOverview} />;
  const reports = await loadPublishedReports("SCHOOL");
  return (
    <Page
      title="Your schools"
      description="How much students grew, compared with similar students elsewhere. Choose a school for its teachers."
      actions={<SimulatedBadge runs={reports} />}
    >
      <Tiles
        tiles={schools.map((school) => ({
          label: formatSchoolName(school),
          href: buildPath`/schools/${school.id}`,
          description: `Id ${school.id}`,
        }))}
      />
      <UnitComparison unitKind="SCHOOL" reports={reports} query={query} />
    </Page>
  );
}

export async function DistrictHome({ query }: { query: Query }): Promise<ReactNode> {
  const district = (await loadDistricts()).at(0);
  return district ? (
    <DistrictPage id={district.id} query={query} tab="" />
  ) : (
    <EmptyHome title="Your district" />
  );
}

export async function TeacherHome({ query }: { query: Query }): Promise<ReactNode> {
  const teacher = (await executeQuery(OWN_RECORD, {})).teachers.nodes.at(0);
  return teacher ? <TeacherPage id={teacher.id} query={query} /> : <EmptyHome title="Your report" />;
}
