import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { executeQuery } from "../../../api/client.ts";
import { hasPermission } from "../../../api/viewer.ts";
import { ActionForm } from "../../../components/action-form.tsx";
import { Notice } from "../../../components/content.tsx";
import { CheckField } from "../../../components/fields.tsx";
import { Card, Page } from "../../../components/layout.tsx";
import { parseRouteParams, type RouteProps } from "../../../text/url.ts";
import { inviteUser, removeUser, resetUserLink, updateUser } from "../../../users/actions.ts";
import { sendInvitations } from "../../../users/bulk-actions.ts";
import { USER, loadAssignmentOptions } from "../../../users/directory.ts";
import { isMailEnabled } from "../../../users/invitations.tsx";
import { Tokens } from "../../../users/tokens.tsx";
import { UserFields } from "../../../users/user-fields.tsx";

export default async function UserPage(props: RouteProps<"id">): Promise<ReactNode> {
  const { id } = await parseRouteParams(props);
  const user = (await executeQuery(USER, { id })).user ?? notFound();
  const { email } = user;
  const canManageAll = await hasPermission("user:manage");
  return (
    <Page title={user.name ?? email} parents={[{ label: "Users", href: "/users" }]}>
      <Card title="Signing in" description="There are no passwords. A new link replaces any earlier one.">
        <ActionForm action={inviteUser} submit="Make a sign-in link" variant="primary" values={{ email }} />
        {(await isMailEnabled()) && (
          <ActionForm action={sendInvitations} submit="Email them a link" values={{ email }} />
        )}
        {canManageAll && (
          <details>
            <summary>Relink single sign-on</summary>
            <ActionForm action={resetUserLink} submit="Relink" values={{ email }}>
              <p className="muted">
                Use this when the sign-in service has given the same person a new account. Whoever next signs
                in there as {email} takes this one.
              </p>
              <CheckField required label="End their present sessions and tokens." />
            </ActionForm>
          </details>
        )}
      </Card>
      <Card title="Role and schools">
        {user.fromGroups && (
          <Notice>Their role and schools follow their groups at the district's sign-in service.</Notice>
        )}
        <ActionForm action={updateUser} submit="Save">
          <UserFields user={user} {...await loadAssignmentOptions()} />
        </ActionForm>
      </Card>
      {canManageAll && (
        <Card title="API tokens">
          <Tokens email={email} />
        </Card>
      )}
      <Card title="Remove this user" description="What they did stays in the log.">
        <ActionForm action={removeUser} submit="Remove" variant="danger" values={{ email }}>
          <CheckField required label="End their sessions, tokens and links now." />
        </ActionForm>
      </Card>
    </Page>
  );
}
