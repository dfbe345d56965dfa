import { formatPlural } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { executeQuery } from "../../../api/client.ts";
import { graphql } from "../../../api/graphql.ts";
import { requireViewer } from "../../../api/viewer.ts";
import { AcceptForm } from "../../../corrections/decide.tsx";
import { CORRECTION, describeChange } from "../../../corrections/listing.tsx";
import { Preview } from "../../../corrections/preview.tsx";
import { Empty } from "../../../components/content.tsx";
import { CheckField } from "../../../components/fields.tsx";
import { Card, Page } from "../../../components/layout.tsx";
import { parseRouteParams, type RouteProps } from "../../../text/url.ts";

const PENDING = graphql(
  `
    query PendingCorrections {
      corrections(state: PENDING, first: 100) {
        nodes {
          ...CorrectionSummary
          reason
        }
      }
    }
  `,
  [CORRECTION],
);

export default async function TogetherPage(props: RouteProps): Promise<ReactNode> {
  await requireViewer("correction:decide");
  const { query } = await parseRouteParams(props);
  const oldestFirst = (await executeQuery(PENDING, {})).corrections.nodes.toReversed();
  const selected = oldestFirst.filter(({ id }) => query[id]);
  const ids = selected.map(({ id }) => id);
  return (
    <Page
      title="Decide several together"
      description="Accepted together, requests to one release make one amendment."
      parents={[{ label: "Corrections", href: "/corrections" }]}
    >
      {oldestFirst.length === 0 ? (
        <Empty title="No request is pending" />
      ) : (
        <Card title="Pending requests">
          <form className="stack tight">
            {oldestFirst.map((correction) => (
              <CheckField
                key={correction.id}
                name={correction.id}
                defaultChecked={ids.includes(correction.id)}
                label={`${describeChange(correction)}. ${correction.author}: “${correction.reason}”`}
              />
            ))}
            <div>
              <button className="button">Preview these</button>
            </div>
          </form>
        </Card>
      )}
      {ids.length > 0 && (
        <>
          <Preview corrections={selected} query={query} />
          <Card title={`Accept ${formatPlural(ids.length, "request")}`}>
            <AcceptForm ids={ids} query={query} />
          </Card>
        </>
      )}
    </Page>
  );
}
