import { Suspense, type ReactNode } from "react";
import { requireViewer } from "../../../api/viewer.ts";
import { Empty, Loading } from "../../../components/content.tsx";
import { Filters, SelectField } from "../../../components/fields.tsx";
import { Page } from "../../../components/layout.tsx";
import { loadRunOptions } from "../../../research/run-choices.ts";
import { RunComparison } from "../../../research/run-comparison.tsx";
import { parseRouteParams, type RouteProps } from "../../../text/url.ts";

export default async function CompareRunsPage(props: RouteProps): Promise<ReactNode> {
  await requireViewer("run:inspect");
  const { query } = await parseRouteParams(props);
  const { before, after } = query;
  const runs = await loadRunOptions();
  return (
    <Page
      title="Compare two runs"
      description="What differs between them, and whose estimates move."
      parents={[{ label: "Runs", href: "/runs" }]}
    >
      {runs.length < 2 ? (
        <Empty title="A comparison takes two finished runs" />
      ) : (
        <div className="card">
          <Filters submit="Compare">
            <SelectField
              label="Before"
              name="before"
              blank="Choose a run"
              required
              options={runs}
              defaultValue={before}
            />
            <SelectField
              label="After"
              name="after"
              blank="Choose a run"
              required
              options={runs}
              defaultValue={after}
            />
          </Filters>
        </div>
      )}
      {before && after && (
        <Suspense fallback={<Loading>Pairing the two runs' estimates…</Loading>}>
          <RunComparison beforeId={before} afterId={after} query={query} />
        </Suspense>
      )}
    </Page>
  );
}
