import type { ReactNode } from "react";
import { executeQuery } from "../../api/client.ts";
import { requireViewer } from "../../api/viewer.ts";
import { Empty } from "../../components/content.tsx";
import { Card, Page } from "../../components/layout.tsx";
import { PagedTable } from "../../components/paged-table.tsx";
import { buildTeacherColumns, SCHOOL_COLUMNS, SEARCH } from "../../search/results.tsx";
import { SearchForm } from "../../search/search-form.tsx";
import { buildQueryString, parseRouteParams, type RouteProps } from "../../text/url.ts";
import { ROLE_VIEWS } from "../../users/roles.ts";

export default async function SearchPage(props: RouteProps): Promise<ReactNode> {
  const { role } = await requireViewer("school:read");
  const { seesTeacherPseudonyms } = ROLE_VIEWS[role];
  const { query } = await parseRouteParams(props);
  const { schools, teachers } = await executeQuery(SEARCH, {
    q: query.q,
    schools: query.schools,
    teachers: query.teachers,
  });
  const buildDownloadHref = (table: string): string =>
    `/search/table.csv${buildQueryString({ q: query.q, table })}`;
  return (
    <Page
      title="Teachers and schools"
      description={
        seesTeacherPseudonyms
          ? "You see teachers under pseudonyms, and find them by those."
          : "Open a report, then any figure in it, to see how it was produced."
      }
    >
      <SearchForm text={query.q} />
      <div className="columns top">
        <Card title="Schools">
          <PagedTable
            title="Matching schools"
            page={schools}
            query={query}
            cursorName="schools"
            empty={<Empty title="No school was found" />}
            columns={SCHOOL_COLUMNS}
            downloadHref={buildDownloadHref("schools")}
          />
        </Card>
        <Card title="Teachers">
          <PagedTable
            title="Matching teachers"
            page={teachers}
            query={query}
            cursorName="teachers"
            empty={<Empty title="No teacher was found" />}
            columns={buildTeacherColumns(seesTeacherPseudonyms)}
            downloadHref={buildDownloadHref("teachers")}
          />
        </Card>
      </div>
    </Page>
  );
}
