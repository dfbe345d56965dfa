import { formatIdentifier } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { requireViewer } from "../../api/viewer.ts";
import { ActionForm } from "../../components/action-form.tsx";
import { Facts } from "../../components/content.tsx";
import { InputField } from "../../components/fields.tsx";
import { Card, Page } from "../../components/layout.tsx";
import { issueToken } from "../../users/actions.ts";
import { ROLE_VIEWS } from "../../users/roles.ts";
import { Tokens } from "../../users/tokens.tsx";

export default async function AccountPage(): Promise<ReactNode> {
  const { email, role, districtId, schoolIds, teacherId } = await requireViewer();
  return (
    <Page title="Your account">
      <Card title="Your access" description="An administrator can change it.">
        <Facts
          items={[
            { label: "Address", value: email },
            { label: "Role", value: `${formatIdentifier(role)}. ${ROLE_VIEWS[role].description}` },
            { label: "District", value: districtId },
            { label: "Schools", value: schoolIds.join(", ") || null },
            { label: "Teacher id", value: teacherId },
          ]}
        />
      </Card>
      <Card
        title="API tokens"
        description="A token lets a script do whatever you can, in your name. You need none to use these pages."
      >
        <Tokens />
        <ActionForm action={issueToken} submit="Issue a token">
          <div className="fields">
            <InputField label="What it is for" name="label" required />
          </div>
        </ActionForm>
      </Card>
    </Page>
  );
}
