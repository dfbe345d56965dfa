import type { ReactNode } from "react";
import { Empty } from "../../components/content.tsx";
import { Filters, InputField, SelectField, buildOptions } from "../../components/fields.tsx";
import { ButtonLink, Page } from "../../components/layout.tsx";
import { PagedTable } from "../../components/paged-table.tsx";
import { buildQueryString, parseRouteParams, type RouteProps } from "../../text/url.ts";
import { listAssignableRoles } from "../../users/directory.ts";
import { loadUserPage, USER_COLUMNS } from "../../users/user-list.tsx";

export default async function UsersPage(props: RouteProps): Promise<ReactNode> {
  const { query } = await parseRouteParams(props);
  const users = await loadUserPage(query, 50);
  return (
    <Page
      title="Users"
      description="Each person has one role, which decides what they can see."
      actions={
        <>
          <ButtonLink href="/users/import">Import and invite</ButtonLink>
          <ButtonLink href="/users/new" primary>
            Add a user
          </ButtonLink>
        </>
      }
    >
      <div className="card stack">
        <Filters>
          <InputField label="Address or name" name="search" type="search" defaultValue={query.search} />
          <SelectField
            label="Role"
            name="role"
            blank="Any"
            options={buildOptions(await listAssignableRoles())}
            defaultValue={query.role}
          />
        </Filters>
        <PagedTable
          title="Users"
          page={users}
          query={query}
          empty={<Empty title="No user matches these filters" />}
          columns={USER_COLUMNS}
          downloadHref={`/users/list.csv${buildQueryString(query, { after: null })}`}
        />
      </div>
    </Page>
  );
}
