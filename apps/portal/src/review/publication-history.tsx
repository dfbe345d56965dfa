import { formatIdentifier } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { Badge, Empty } from "../components/content.tsx";
import { Table } from "../components/table.tsx";

export const PUBLICATION = graphql(`
  fragment PublicationRecord on Publication {
    history {
      state
      time
      author
      reason
    }
    checks {
      name
      passed
      detail
    }
  }
`);

export function PublicationHistory({
  publication: { history, checks },
}: {
  publication: ResultOf<typeof PUBLICATION>;
}): ReactNode {
  if (history.length === 0)
    return <Empty title="Not published">No principal or teacher can see these results.</Empty>;
  return (
    <>
      <Table
        title="Publication history"
        rows={history}
        columns={[
          {
            header: "Event",
            value: ({ state, reason }) => formatIdentifier(state) + (reason ? `: ${reason}` : ""),
          },
          { header: "When", time: ({ time }) => time },
          { header: "By", value: ({ author }) => author },
        ]}
      />
      <Table
        title="Checks before publication"
        rows={checks}
        columns={[
          { header: "Check", value: ({ name }) => formatIdentifier(name) },
          {
            header: "Result",
            value: ({ passed }) => String(passed),
            cell: ({ passed }) => (
              <Badge tone={passed ? "good" : "problem"}>{passed ? "Passed" : "Failed"}</Badge>
            ),
          },
          { header: "Finding", value: ({ detail }) => detail },
        ]}
      />
    </>
  );
}
