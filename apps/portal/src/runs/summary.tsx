import {
  capitalise,
  formatCount,
  formatIdentifier,
  formatList,
  formatPercent,
  formatTimestamp,
} from "@chalkline/reports/format";
import { UNIT_NOUNS } from "@chalkline/reports/wording";
import { hasSection } from "@chalkline/reports/selection";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { executeQuery } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import { hasPermission } from "../api/viewer.ts";
import { formatDatasetName } from "../text/dataset-names.ts";
import { Facts, Notice, Stats } from "../components/content.tsx";
import { Card } from "../components/layout.tsx";
import { FAIRNESS } from "../reports/fairness.tsx";
import { TEST_ERROR, TestErrorCard } from "../reports/test-errors.tsx";
import { Calibration, ProjectionTargets } from "../projections/calibration.tsx";
import { loadProjectionRuns } from "../projections/runs.tsx";
import { Evidence } from "../review/evidence.tsx";
import { FairnessCard } from "../review/fairness.tsx";
import { NOTE, Notes } from "../review/notes.tsx";
import { PublicationCard } from "../review/publication.tsx";
import { describeSettingValue } from "../settings/describe.ts";
import { buildPath } from "../text/url.ts";

const RUN_SUMMARY = graphql(
  `
    query RunSummary($id: ID!, $notes: Boolean!) {
      run(id: $id) {
        name
        unitKind
        digest
        engineVersion
        finishedAt
        createdBy
        dataset {
          id
          name
          version
        }
        settingValues {
          name
          value
        }
        rows {
          read
          used
        }
        summary {
          converged
          labels
          notes
          fairness {
            ...FairnessValues
          }
          testErrors {
            ...TestErrorValues
          }
          diagnostics {
            units
            meanReliability
          }
        }
        notes @include(if: $notes) {
          ...Note
        }
      }
    }
  `,
  [NOTE, FAIRNESS, TEST_ERROR],
);

export async function RunSummary({ id }: { id: string }): Promise<ReactNode> {
  const run =
    (await executeQuery(RUN_SUMMARY, { id, notes: await hasPermission("note:read") })).run ?? notFound();
  const { summary, rows, dataset, notes, unitKind } = run;
  if (!summary || !rows || !unitKind) notFound();
  const projection = hasSection(run, "projection") ? (await loadProjectionRuns(id))[0].summary : null;
  return (
    <>
      <Card title="What it found">
        {projection ? (
          <p>
            Projections for{" "}
            {formatCount(projection.targets.reduce((total, { students }) => total + students, 0))} students. A
            school's or teacher's page lists them while this run is published.
          </p>
        ) : (
          <Stats
            items={[
              {
                label: UNIT_NOUNS[unitKind].plural,
                value: formatCount(summary.diagnostics.units),
                note: "With an estimate",
              },
              {
                label: "Scores used",
                value: formatCount(rows.used),
                note: `Of ${formatCount(rows.read)} read`,
              },
              {
                label: "Mean reliability",
                value: formatPercent(summary.diagnostics.meanReliability),
                note: "Over all estimates",
              },
            ]}
          />
        )}
        {!summary.converged && (
          <Notice tone="problem">The fit did not converge, so this run cannot be published.</Notice>
        )}
        {summary.notes.length > 0 && (
          <Notice tone="caution" title={capitalise(formatList(summary.labels))}>
            {summary.notes.map((note) => (
              <p key={note}>{note}</p>
            ))}
          </Notice>
        )}
      </Card>
      {projection ? (
        <>
          <ProjectionTargets {...projection} />
          <Calibration {...projection} />
        </>
      ) : (
        <FairnessCard fairness={summary.fairness} />
      )}
      <PublicationCard id={id} />
      <TestErrorCard tests={summary.testErrors} />
      <div className="columns">
        <Card title="Record">
          <Facts
            items={[
              { label: "Model", value: <code>{run.name}</code> },
              {
                label: "Dataset",
                value: dataset && (
                  <a href={buildPath`/datasets/${dataset.id}`}>{formatDatasetName(dataset)}</a>
                ),
              },
              { label: "Started by", value: run.createdBy },
              { label: "Finished", value: run.finishedAt && formatTimestamp(run.finishedAt) },
              { label: "Engine version", value: run.engineVersion },
              { label: "Result digest", value: <code>{run.digest}</code> },
              { label: "Id", value: <code>{id}</code> },
            ]}
          />
        </Card>
        <Card title="Settings">
          <Facts
            items={run.settingValues.map(({ name, value }) => ({
              label: formatIdentifier(name),
              value: describeSettingValue(value),
            }))}
          />
        </Card>
      </div>
      <Evidence runId={id} />
      {notes && <Notes notes={notes} about={{ runId: id }} />}
    </>
  );
}
