import type { ReactNode } from "react";
import { ActionForm } from "../components/action-form.tsx";
import { TextAreaField } from "../components/fields.tsx";
import type { Query } from "../text/url.ts";
import { acceptCorrections, declineCorrection } from "./actions.ts";
import { getScope } from "./preview.tsx";

const HINT = "Whoever asked reads this, and so do reviewers. Name no student.";

export function AcceptForm({ ids, query }: { ids: readonly string[]; query: Query }): ReactNode {
  const scope = getScope(query);
  return (
    <ActionForm
      action={acceptCorrections}
      submit={scope === "ALL" ? "Accept, with new figures for everyone" : "Accept and amend"}
      variant="primary"
      values={{ ids: ids.join(","), scope }}
    >
      <TextAreaField label="Why you accept" name="reason" required hint={HINT} />
    </ActionForm>
  );
}

export function DeclineForm({ id }: { id: string }): ReactNode {
  return (
    <ActionForm action={declineCorrection} submit="Decline" variant="danger" values={{ id }}>
      <TextAreaField label="Why you decline" name="reason" required hint={HINT} />
    </ActionForm>
  );
}
