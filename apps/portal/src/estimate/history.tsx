import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { executeQuery } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import { hasPermission } from "../api/viewer.ts";
import { CORRECTION, CORRECTION_COLUMNS } from "../corrections/listing.tsx";
import { Card } from "../components/layout.tsx";
import { Table } from "../components/table.tsx";
import { DISCLOSURES, DisclosureTable } from "../log/disclosure-table.tsx";
import { Revision } from "../reports/revision.tsx";
import { NOTE, Notes } from "../review/notes.tsx";
import { PUBLICATION, PublicationHistory } from "../review/publication-history.tsx";
import { buildPath } from "../text/url.ts";
import type { EstimateProps } from "./estimate-page.tsx";

const HISTORY = graphql(
  `
    query EstimateHistory(
      $id: ID!
      $after: String
      $views: Boolean!
      $notes: Boolean!
      $corrections: Boolean!
    ) {
      estimate(id: $id) {
        run {
          publication {
            ...PublicationRecord
          }
        }
        corrections @include(if: $corrections) {
          ...CorrectionSummary
        }
        views(first: 25, after: $after) @include(if: $views) {
          ...Disclosures
        }
        notes @include(if: $notes) {
          ...Note
        }
      }
    }
  `,
  [PUBLICATION, DISCLOSURES, NOTE, CORRECTION],
);

export async function EstimateHistory({ estimate, query }: EstimateProps): Promise<ReactNode> {
  const { id } = estimate;
  const variables = {
    id,
    after: query.after,
    views: await hasPermission("disclosure:read"),
    notes: await hasPermission("note:read"),
    corrections: await hasPermission("correction:read"),
  };
  const { run, views, notes, corrections } = (await executeQuery(HISTORY, variables)).estimate ?? notFound();
  return (
    <>
      <Card title="Publication">
        <PublicationHistory publication={run.publication} />
      </Card>
      <Revision estimate={estimate} />
      {corrections && (
        <Card title="Corrections">
          <Table
            title="Corrections asked for"
            rows={corrections}
            columns={CORRECTION_COLUMNS}
            empty={<p className="muted">None has been asked for.</p>}
          />
        </Card>
      )}
      {notes && <Notes notes={notes} about={{ estimateId: id }} />}
      {views && (
        <Card title="Who has seen it" description="Every viewing is logged before the page is sent.">
          <DisclosureTable
            page={views}
            query={query}
            downloadHref={buildPath`/estimates/${id}/viewings.csv`}
          />
        </Card>
      )}
    </>
  );
}
