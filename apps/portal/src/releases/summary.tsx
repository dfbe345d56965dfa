import { formatTimestamp } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { Badge, type Tone } from "../components/content.tsx";

export const RELEASE_SUMMARY = graphql(`
  fragment ReleaseSummary on Release {
    id
    name
    state
    publishedAt
    appealsCloseAt
    appealsOpen
  }
`);

export type ReleaseSummary = ResultOf<typeof RELEASE_SUMMARY>;

export const RELEASE_STATUSES: Record<ReleaseSummary["state"], { label: string; tone: Tone }> = {
  RUNNING: { label: "Running", tone: "caution" },
  FAILED: { label: "Not finished", tone: "problem" },
  DRAFT: { label: "Draft", tone: "neutral" },
  PUBLISHED: { label: "Published", tone: "good" },
  SUPERSEDED: { label: "Earlier release", tone: "neutral" },
  WITHDRAWN: { label: "Withdrawn", tone: "problem" },
};

export function ReleaseBadge({ state }: Pick<ReleaseSummary, "state">): ReactNode {
  return <Badge tone={RELEASE_STATUSES[state].tone}>{RELEASE_STATUSES[state].label}</Badge>;
}

export function describeAppeals({ state, appealsOpen, appealsCloseAt }: ReleaseSummary): string | null {
  if (appealsCloseAt === null || state === "WITHDRAWN") return null;
  return `${appealsOpen ? "Open until" : "Closed on"} ${formatTimestamp(appealsCloseAt)}`;
}
