import { formatPlural } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import type { ResultOf } from "../api/graphql.ts";
import { hasPermission } from "../api/viewer.ts";
import { ActionForm } from "../components/action-form.tsx";
import { Card } from "../components/layout.tsx";
import { Table } from "../components/table.tsx";
import { publishRuns } from "../review/actions.ts";
import { FairnessLink } from "../review/fairness.tsx";
import { AutoRefresh } from "../runs/auto-refresh.tsx";
import { isActive } from "../runs/job-progress.tsx";
import { RUN_NAME_COLUMNS } from "../runs/run-table.tsx";
import type { RUN_STATUS } from "../runs/status.tsx";

const FAIRNESS_COLUMN = {
  header: "Fairness check",
  cell: ({ id }: { id: string }): ReactNode => <FairnessLink runId={id} />,
};

export async function NewRuns({
  runs,
}: {
  runs: readonly ResultOf<typeof RUN_STATUS>[];
}): Promise<ReactNode> {
  const drafts = runs.filter(
    ({ state, publication }) => state === "SUCCEEDED" && publication.state === "DRAFT",
  );
  const mayPublish = await hasPermission("run:publish");
  const hasActiveRun = runs.some(isActive);
  return (
    <Card
      title="Runs with the change"
      description="A published one gives the new figures. Schools see nothing of a draft."
    >
      <Table
        title="New runs"
        rows={runs}
        columns={[...RUN_NAME_COLUMNS, ...(mayPublish ? [FAIRNESS_COLUMN] : [])]}
      />
      {hasActiveRun && <AutoRefresh />}
      {!hasActiveRun && drafts.length > 0 && mayPublish && (
        <ActionForm
          action={publishRuns}
          submit={`Publish ${formatPlural(drafts.length, "run")}`}
          variant="primary"
          values={{ ids: drafts.map(({ id }) => id).join(",") }}
        />
      )}
    </Card>
  );
}
