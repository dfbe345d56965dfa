import type { ReactNode } from "react";
import { requireViewer } from "../../api/viewer.ts";
import { ButtonLink, Page } from "../../components/layout.tsx";
import { Checkpoint } from "../../log/checkpoint.tsx";
import { LogEntries } from "../../log/entries.tsx";
import { parseRouteParams, type RouteProps } from "../../text/url.ts";

export default async function LogPage(props: RouteProps): Promise<ReactNode> {
  await requireViewer("log:read");
  const { query } = await parseRouteParams(props);
  return (
    <Page
      title="Audit log"
      description="Every import, run, publication, viewing and refusal. Entries are only ever added."
      actions={<ButtonLink href="/disclosures">Who has seen one person's data?</ButtonLink>}
    >
      <Checkpoint />
      <LogEntries query={query} />
    </Page>
  );
}
