import { capitalise } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { formatServerMessage } from "../api/client.ts";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { hasPermission } from "../api/viewer.ts";
import { ActionForm } from "../components/action-form.tsx";
import { Notice } from "../components/content.tsx";
import { Card } from "../components/layout.tsx";
import { cancelJob } from "./actions.ts";
import { AutoRefresh } from "./auto-refresh.tsx";

export const JOB = graphql(`
  fragment JobStatus on Job {
    id
    state
    progressMessage
    progressFraction
    errorMessage
  }
`);

type Job = ResultOf<typeof JOB>;

export function isActive({ state }: Pick<Job, "state">): boolean {
  return state === "QUEUED" || state === "RUNNING";
}

/** The progress of an active job, or the reason it stopped. Renders nothing once it has succeeded. */
export async function JobProgress({ job }: { job: Job }): Promise<ReactNode> {
  if (job.state === "SUCCEEDED") return null;
  if (job.state === "CANCELLED") return <Notice title="Cancelled">Nothing was stored.</Notice>;
  if (job.state === "FAILED")
    return (
      <Notice tone="problem" title="This did not finish, and nothing was stored">
        {await formatServerMessage(job.errorMessage ?? "")}
      </Notice>
    );
  const canCancel = await hasPermission("run:start");
  return (
    <Card
      title={job.state === "QUEUED" ? "Waiting for its turn" : "Working"}
      description="You can leave this page. The work goes on without it."
    >
      <div className="stack tight">
        <progress aria-label="Progress" value={job.progressFraction ?? undefined} />
        <p role="status">{capitalise(job.progressMessage ?? "starting")}</p>
      </div>
      {canCancel && (
        <ActionForm action={cancelJob} submit="Cancel" variant="danger" values={{ id: job.id }} />
      )}
      <AutoRefresh />
    </Card>
  );
}
