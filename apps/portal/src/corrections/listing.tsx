import { formatIdentifier, formatNumber, formatPercent, formatSchoolYear } from "@chalkline/reports/format";
import { formatUnitName } from "@chalkline/reports/wording";
import type { ReactNode } from "react";
import { executeQuery } from "../api/client.ts";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { Badge, type Tone } from "../components/content.tsx";
import type { Column } from "../components/table-data.ts";
import { buildPath, type Query } from "../text/url.ts";

export const CORRECTION = graphql(`
  fragment CorrectionSummary on Correction {
    id
    state
    time
    author
    change {
      kind
      studentId
      year
      subject
      score
      share
      teacherId
      toTeacherId
    }
    estimate {
      unitKind
      unitId
      unitName
    }
  }
`);

export type Correction = ResultOf<typeof CORRECTION>;

const CORRECTIONS = graphql(
  `
    query Corrections($state: CorrectionState, $after: String) {
      corrections(state: $state, first: 50, after: $after) {
        totalCount
        pageInfo {
          hasNextPage
          endCursor
        }
        nodes {
          ...CorrectionSummary
        }
      }
    }
  `,
  [CORRECTION],
);

export const STATES = [undefined, "PENDING", "ACCEPTED", "DECLINED"] as const;

/** One page of the requests that match the filter in `query`. */
export async function loadCorrectionPage(query: Query): Promise<ResultOf<typeof CORRECTIONS>["corrections"]> {
  const state = STATES.find((candidate) => candidate === query.state);
  return (await executeQuery(CORRECTIONS, { state, after: query.after })).corrections;
}

const TONES: Record<Correction["state"], Tone> = {
  PENDING: "caution",
  ACCEPTED: "good",
  DECLINED: "neutral",
};

export function CorrectionBadge({ state }: Pick<Correction, "state">): ReactNode {
  return <Badge tone={TONES[state]}>{formatIdentifier(state)}</Badge>;
}

export function describeChange({ change }: Correction): string {
  if (!change) return "A change whose details are not shown";
  const { kind, studentId, year, subject, score, share, teacherId, toTeacherId } = change;
  const descriptions = {
    SCORE:
      score === null
        ? `Remove the score of student ${studentId}`
        : `Change the score of student ${studentId} to ${formatNumber(score)}`,
    ADD_LINK: `Give teacher ${teacherId} ${formatPercent(share ?? 1)} of student ${studentId}`,
    REMOVE_LINK: `Take student ${studentId} off the roster of teacher ${teacherId}`,
    MOVE_LINK: `Move student ${studentId} from teacher ${teacherId} to ${toTeacherId}`,
  };
  return `${descriptions[kind]} (${subject}, ${formatSchoolYear(year)})`;
}

export const CORRECTION_COLUMNS: readonly Column<Correction>[] = [
  {
    header: "Request",
    value: describeChange,
    // Only the requester, admins and reviewers can open it.
    cell: (row) =>
      row.change ? (
        <a href={buildPath`/corrections/${row.id}`}>{describeChange(row)}</a>
      ) : (
        describeChange(row)
      ),
  },
  {
    header: "Status",
    value: ({ state }) => formatIdentifier(state),
    cell: ({ state }) => <CorrectionBadge state={state} />,
  },
  {
    header: "Estimate of",
    value: ({ estimate }) => estimate && formatUnitName(estimate),
    priority: "secondary",
  },
  { header: "Asked", time: ({ time }) => time, priority: "secondary" },
  { header: "By", value: ({ author }) => author, priority: "secondary" },
];
