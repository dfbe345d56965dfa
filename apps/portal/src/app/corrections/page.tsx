import { formatIdentifier } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { hasPermission } from "../../api/viewer.ts";
import { CORRECTION_COLUMNS, loadCorrectionPage, STATES } from "../../corrections/listing.tsx";
import { Empty } from "../../components/content.tsx";
import { ButtonLink, Choices, Page } from "../../components/layout.tsx";
import { PagedTable } from "../../components/paged-table.tsx";
import { parseRouteParams, buildQueryString, type RouteProps } from "../../text/url.ts";

export default async function CorrectionsPage(props: RouteProps): Promise<ReactNode> {
  const { query } = await parseRouteParams(props);
  const state = STATES.find((candidate) => candidate === query.state);
  const corrections = await loadCorrectionPage(query);
  const hasMultiplePending =
    corrections.nodes.filter((correction) => correction.state === "PENDING").length > 1;
  return (
    <Page
      title="Corrections"
      description={
        (await hasPermission("run:inspect"))
          ? "Requests to change a score or a roster behind a published result."
          : "Your requests to change a score or a roster, and what became of them."
      }
      actions={
        hasMultiplePending &&
        (await hasPermission("correction:decide")) && (
          <ButtonLink href="/corrections/together">Decide several together</ButtonLink>
        )
      }
    >
      <div className="card stack">
        <div className="row">
          <Choices
            label="Status"
            links={STATES.map((each) => ({
              label: formatIdentifier(each ?? "all"),
              href: buildQueryString({ state: each }),
              current: each === state,
            }))}
          />
        </div>
        <PagedTable
          title="Requests"
          page={corrections}
          query={query}
          columns={CORRECTION_COLUMNS}
          downloadHref={`/corrections/list.csv${buildQueryString({ state })}`}
          empty={
            <Empty
              title={state ? `No request is ${state.toLowerCase()}` : "No correction has been asked for"}
            >
              A principal or teacher asks for one by opening a result and choosing “Report an error” in a
              student's row.
            </Empty>
          }
        />
      </div>
    </Page>
  );
}
