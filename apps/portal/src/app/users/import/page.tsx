import type { ReactNode } from "react";
import { requireViewer } from "../../../api/viewer.ts";
import { Card, Page } from "../../../components/layout.tsx";
import { parseRouteParams, type RouteProps } from "../../../text/url.ts";
import { AccountUpload } from "../../../users/account-upload.tsx";
import { ImportPreview } from "../../../users/import-preview.tsx";
import { Invitations } from "../../../users/invitations.tsx";

export default async function ImportUsersPage(props: RouteProps): Promise<ReactNode> {
  await requireViewer("account:manage");
  const { upload } = (await parseRouteParams(props)).query;
  return (
    <Page title="Import and invite users" parents={[{ label: "Users", href: "/users" }]}>
      <Card title="1. Upload a file">
        <AccountUpload />
      </Card>
      {upload && <ImportPreview uploadId={upload} />}
      <Invitations title={upload ? "3. Invite them" : "Invite users"} />
    </Page>
  );
}
