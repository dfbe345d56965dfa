import type { ReactNode } from "react";
import { requireViewer } from "../../../api/viewer.ts";
import { ActionForm } from "../../../components/action-form.tsx";
import { Page } from "../../../components/layout.tsx";
import { addUser } from "../../../users/actions.ts";
import { loadAssignmentOptions } from "../../../users/directory.ts";
import { UserFields } from "../../../users/user-fields.tsx";

export default async function NewUserPage(): Promise<ReactNode> {
  await requireViewer("account:manage");
  return (
    <Page
      title="Add a user"
      description="Next you can make a link that signs them in."
      parents={[{ label: "Users", href: "/users" }]}
    >
      <div className="card">
        <ActionForm action={addUser} submit="Add the user" variant="primary">
          <UserFields {...await loadAssignmentOptions()} />
        </ActionForm>
      </div>
    </Page>
  );
}
