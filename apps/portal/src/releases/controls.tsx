import { formatTimestamp } from "@chalkline/reports/format";
import { formatSchoolName } from "@chalkline/reports/wording";
import type { ReactNode } from "react";
import { executeQuery } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import { hasPermission } from "../api/viewer.ts";
import { ActionForm } from "../components/action-form.tsx";
import { Notice } from "../components/content.tsx";
import { InputField, SelectField } from "../components/fields.tsx";
import { Card } from "../components/layout.tsx";
import { enterView, publishRelease, scheduleAppeals, signOffRelease, withdrawRelease } from "./actions.ts";

const SCHOOLS = graphql(`
  query PreviewSchools {
    schools(first: 1000) {
      totalCount
      nodes {
        id
        name
      }
    }
  }
`);

const DAY_FIELD = {
  name: "days",
  type: "number",
  required: true,
  min: 0,
  max: 730,
  defaultValue: 30,
} as const;

export async function PreviewCard({ id }: { id: string }): Promise<ReactNode> {
  const { totalCount, nodes } = (await executeQuery(SCHOOLS, {})).schools;
  const options = nodes.map((school) => ({ value: school.id, label: formatSchoolName(school) }));
  return (
    <Card
      title="Preview a school"
      description="See its pages as its principal does. What you open is logged under your own name."
    >
      <ActionForm action={enterView} submit="Preview as its principal" values={{ id }}>
        {totalCount > nodes.length ? (
          <InputField label="School id" name="schoolId" required />
        ) : (
          <SelectField label="School" name="schoolId" options={options} />
        )}
      </ActionForm>
    </Card>
  );
}

interface DraftProps {
  readonly id: string;
  readonly signOff: { author: string; time: string; text: string | null } | undefined;
  readonly signOffRequired: boolean;
}

export async function DraftCard({ id, signOff, signOffRequired }: DraftProps): Promise<ReactNode> {
  const awaitsSignOff = signOffRequired && !signOff;
  return (
    <Card
      title="Publication"
      description="No school can see this draft. Publishing shows all of its runs at once, in place of the published runs of the same models and subjects."
    >
      {signOff && (
        <Notice tone="good" title={`Signed off by ${signOff.author} on ${formatTimestamp(signOff.time)}`}>
          {signOff.text}
        </Notice>
      )}
      {awaitsSignOff && (
        <Notice tone="caution">A reviewer must sign this off before it can be published.</Notice>
      )}
      {!signOff && (await hasPermission("run:review")) && (
        <ActionForm action={signOffRelease} submit="Sign off" variant="primary" values={{ id }}>
          <InputField label="What you reviewed" name="text" />
        </ActionForm>
      )}
      {!awaitsSignOff && (await hasPermission("run:publish")) && (
        <ActionForm action={publishRelease} submit="Publish to schools" variant="primary" values={{ id }}>
          <div className="fields">
            <InputField label="Days for appeals" {...DAY_FIELD} />
          </div>
        </ActionForm>
      )}
    </Card>
  );
}

export function PublishedControls({ id }: { id: string }): ReactNode {
  return (
    <>
      <details>
        <summary>Move the end of the appeals window</summary>
        <ActionForm action={scheduleAppeals} submit="Move it" values={{ id }}>
          <InputField label="Days from now" hint="0 closes it at once." {...DAY_FIELD} />
        </ActionForm>
      </details>
      <details>
        <summary>Withdraw this release</summary>
        <ActionForm action={withdrawRelease} submit="Withdraw for good" variant="danger" values={{ id }}>
          <InputField
            label="Why it is withdrawn"
            name="reason"
            required
            hint="Everyone with a result in it loses that result at once, and reads this reason. Name no student or teacher."
          />
        </ActionForm>
      </details>
    </>
  );
}
