import type { ReactNode } from "react";
import { ActionForm } from "../components/action-form.tsx";
import { CheckField } from "../components/fields.tsx";
import { Card } from "../components/layout.tsx";
import { restoreVersion } from "../importing/actions.ts";

interface EarlierVersionProps {
  readonly id: string;
  readonly version: number;
  readonly latestVersion: number;
}

/** Undoes the files that were added after this version. */
export function EarlierVersion({ id, version, latestVersion }: EarlierVersionProps): ReactNode {
  return (
    <Card
      title={`The latest version is ${latestVersion}`}
      description={`If a wrong file was added since, continue from here. That makes version ${latestVersion + 1}, with every accepted correction. Existing versions and their runs stay.`}
    >
      <ActionForm action={restoreVersion} submit="Continue from this version" values={{ id }}>
        <CheckField required label={`Leave out the files that were added after version ${version}`} />
      </ActionForm>
    </Card>
  );
}
