import { formatPlural, formatTimestamp } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { Table } from "../components/table.tsx";

export const RELEASE_EVENT = graphql(`
  fragment ReleaseEventFields on ReleaseEvent {
    change
    time
    author
    text
    appealsCloseAt
  }
`);

export const AMENDMENT = graphql(`
  fragment AmendmentFields on Amendment {
    time
    author
    unitCount
  }
`);

type ReleaseEvent = ResultOf<typeof RELEASE_EVENT>;
type Amendment = ResultOf<typeof AMENDMENT>;

function describeEvent({ change, text, appealsCloseAt }: ReleaseEvent): string {
  return {
    SIGNED_OFF: `Signed off: ${text}`,
    PUBLISHED: "Published",
    RESCHEDULED: `End of appeals moved to ${appealsCloseAt && formatTimestamp(appealsCloseAt)}`,
    WITHDRAWN: `Withdrawn: ${text}`,
  }[change];
}

function describeAmendment({ unitCount }: Amendment): string {
  return `Amended: new figures for ${unitCount === null ? "everyone" : formatPlural(unitCount, "teacher, school or district", "teachers, schools or districts")}`;
}

export function ReleaseHistory({
  events,
  amendments,
}: {
  events: readonly ReleaseEvent[];
  amendments: readonly Amendment[];
}): ReactNode {
  const rows = [
    ...events.map((event) => ({ ...event, description: describeEvent(event) })),
    ...amendments.map((amendment) => ({ ...amendment, description: describeAmendment(amendment) })),
  ].sort((a, b) => a.time.localeCompare(b.time));
  return (
    rows.length > 0 && (
      <Table
        title="Release history"
        rows={rows}
        columns={[
          { header: "Event", value: ({ description }) => description },
          { header: "When", time: ({ time }) => time },
          { header: "By", value: ({ author }) => author, priority: "secondary" },
        ]}
      />
    )
  );
}
