import { formatSubjectName } from "@chalkline/reports/wording";
import type { ReactNode } from "react";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { Badge, type Tone } from "../components/content.tsx";
import { describeChangedSettings, type RunSettings } from "../settings/describe.ts";
import { buildPath } from "../text/url.ts";

export const RUN_STATUS = graphql(`
  fragment RunStatus on Run {
    id
    kind
    name
    title
    subject
    state
    settingValues {
      name
      value
    }
    publication {
      state
    }
  }
`);

type Run = ResultOf<typeof RUN_STATUS>;

const STATUSES: Record<Run["state"] | Run["publication"]["state"], { label: string; tone: Tone }> = {
  QUEUED: { label: "Waiting", tone: "caution" },
  RUNNING: { label: "Running", tone: "caution" },
  SUCCEEDED: { label: "Finished", tone: "good" },
  FAILED: { label: "Failed", tone: "problem" },
  CANCELLED: { label: "Cancelled", tone: "neutral" },
  DRAFT: { label: "Draft", tone: "neutral" },
  PUBLISHED: { label: "Published", tone: "good" },
  SUPERSEDED: { label: "Superseded", tone: "caution" },
  WITHDRAWN: { label: "Withdrawn", tone: "problem" },
};

export function getRunStatus({ kind, state, publication }: Run): { label: string; tone: Tone } {
  return STATUSES[kind === "MODEL" && state === "SUCCEEDED" ? publication.state : state];
}

export function RunBadge({ run }: { run: Run }): ReactNode {
  const { label, tone } = getRunStatus(run);
  return <Badge tone={tone}>{label}</Badge>;
}

/** The title and subject and, if `run` has its settings, those that differ from the defaults. */
export function formatRunName(run: Pick<Run, "title" | "subject"> & (RunSettings | object)): string {
  const { title, subject } = run;
  const name =
    subject === null || subject === "all" ? title : `${title}: ${formatSubjectName(subject).toLowerCase()}`;
  const changedSettings = "settingValues" in run && describeChangedSettings(run);
  return changedSettings ? `${name} (${changedSettings})` : name;
}

export function getRunHref({ id, kind }: Pick<Run, "id" | "kind">): string {
  return kind === "STUDY" ? buildPath`/studies/${id}` : buildPath`/runs/${id}`;
}
