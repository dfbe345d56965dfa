import type { ReactNode } from "react";
import { tryOperation } from "../../api/client.ts";
import { hasPermission, requireViewer } from "../../api/viewer.ts";
import { Notice } from "../../components/content.tsx";
import { Filters, InputField } from "../../components/fields.tsx";
import { Card, Page } from "../../components/layout.tsx";
import { DisclosureTable, RECORD_OF_DISCLOSURES } from "../../log/disclosure-table.tsx";
import { buildQueryString, parseRouteParams, type RouteProps } from "../../text/url.ts";

export default async function DisclosuresPage(props: RouteProps): Promise<ReactNode> {
  await requireViewer("disclosure:read");
  const { query } = await parseRouteParams(props);
  const { teacherId, studentId, after } = query;
  const canReadAll = await hasPermission("log:read");
  const response =
    !canReadAll || teacherId || studentId
      ? await tryOperation(RECORD_OF_DISCLOSURES, { teacherId, studentId, first: 50, after })
      : null;
  return (
    <Page
      title={canReadAll ? "Record of disclosures" : "Who has seen your results"}
      description="Every viewing is logged before the page is sent, and the log cannot be changed."
      parents={canReadAll ? [{ label: "Log", href: "/log" }] : []}
    >
      <Card title="Viewings, newest first">
        {canReadAll && (
          <Filters submit="Show">
            <InputField label="A teacher's id" name="teacherId" defaultValue={teacherId} />
            <InputField label="Or a student's id or pseudonym" name="studentId" defaultValue={studentId} />
          </Filters>
        )}
        {response?.problem && <Notice tone="problem">{response.problem}</Notice>}
        {response?.data && (
          <DisclosureTable
            page={response.data.disclosures}
            query={query}
            downloadHref={`/disclosures/record.csv${buildQueryString({ teacherId, studentId })}`}
          />
        )}
      </Card>
    </Page>
  );
}
