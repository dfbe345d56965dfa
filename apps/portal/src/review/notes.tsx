import { formatTimestamp } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { ActionForm } from "../components/action-form.tsx";
import { Badge } from "../components/content.tsx";
import { TextAreaField } from "../components/fields.tsx";
import { Card } from "../components/layout.tsx";
import { getEstimateHref } from "../reports/links.ts";
import { addNote } from "./actions.ts";

export const NOTE = graphql(`
  fragment Note on ReviewNote {
    id
    estimateId
    signOff
    text
    time
    author
  }
`);

interface NotesProps {
  readonly notes: readonly ResultOf<typeof NOTE>[];
  readonly about: { runId: string } | { estimateId: string };
}

export function Notes({ notes, about }: NotesProps): ReactNode {
  return (
    <Card title="Review notes" description="Only reviewers and admins see these.">
      {notes.map(({ id, estimateId, signOff, text, time, author }) => (
        <div key={id} className="note">
          <div className="row muted small">
            {author}, {formatTimestamp(time)}
            {signOff && <Badge tone="good">Signed off</Badge>}
            {estimateId && "runId" in about && (
              <a href={getEstimateHref({ id: estimateId })}>About one estimate</a>
            )}
          </div>
          <p>{text}</p>
        </div>
      ))}
      <ActionForm key={notes.length} action={addNote} submit="Add the note" values={about}>
        <TextAreaField
          label="A new note"
          name="text"
          required
          hint="A note can never be changed or removed, so name no student."
        />
      </ActionForm>
    </Card>
  );
}
