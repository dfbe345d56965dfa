import { capitalise, formatList, formatTimestamp } from "@chalkline/reports/format";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { executeQuery } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import { hasPermission } from "../api/viewer.ts";
import { Empty, Facts } from "../components/content.tsx";
import { ButtonLink, Card, Page } from "../components/layout.tsx";
import { IMPORT_STEPS, LineageGraph } from "../lineage/lineage-graph.tsx";
import { SimulatedBadge } from "../reports/labels.tsx";
import { RUN_LIST, RunTable } from "../runs/run-table.tsx";
import { buildPath, buildQueryString, type Query } from "../text/url.ts";
import { formatDatasetName, formatYearSpan } from "../text/dataset-names.ts";
import { ClassGroups } from "./class-groups.tsx";
import { EarlierVersion } from "./earlier-version.tsx";
import { QUALITY, QualityReport } from "./quality.tsx";
import { RETENTION, Retention } from "./retention.tsx";

const DATASET = graphql(
  `
    query Dataset($id: ID!, $after: String) {
      dataset(id: $id) {
        name
        version
        latestVersion
        createdAt
        years
        subjects
        simulated
        digest
        setAsidePath
        parent {
          id
          name
          version
        }
        quality {
          ...Quality
        }
        ...DatasetRetention
        runs(first: 10, after: $after) {
          ...RunList
        }
        ...ImportSteps
        classSources: sources {
          name
          classGroups {
            basis
            evidence
            subjects
            classes
          }
        }
      }
    }
  `,
  [QUALITY, RETENTION, RUN_LIST, IMPORT_STEPS],
);

export async function DatasetPage({ id, query }: { id: string; query: Query }): Promise<ReactNode> {
  const dataset = (await executeQuery(DATASET, { id, after: query.after })).dataset ?? notFound();
  const { parent, sources, lineage, retention } = dataset;
  const usable = !retention.destroyed;
  const canImport = usable && (await hasPermission("dataset:import"));
  const datasetQuery = buildQueryString({ dataset: id });
  return (
    <Page
      title={formatDatasetName(dataset)}
      description={capitalise(
        [formatList(dataset.subjects), formatYearSpan(dataset.years)].filter(Boolean).join(", "),
      )}
      parents={[{ label: "Datasets", href: "/datasets" }]}
      actions={
        <>
          <SimulatedBadge runs={[dataset]} />
          {canImport && <ButtonLink href={`/datasets/new${datasetQuery}`}>Add files</ButtonLink>}
          {usable && (await hasPermission("run:start")) && (
            <>
              <ButtonLink href={`/studies/new${datasetQuery}`}>Start a study</ButtonLink>
              <ButtonLink href={`/runs/new${datasetQuery}`} primary>
                Start a run
              </ButtonLink>
            </>
          )}
        </>
      }
    >
      {canImport && dataset.version < dataset.latestVersion && (
        <EarlierVersion id={id} version={dataset.version} latestVersion={dataset.latestVersion} />
      )}
      <QualityReport
        quality={dataset.quality}
        query={query}
        setAsidePath={canImport ? dataset.setAsidePath : null}
      />
      <ClassGroups sources={dataset.classSources} />
      <Card title="Runs and studies">
        <RunTable
          title="Runs on this dataset"
          page={dataset.runs}
          query={query}
          empty={<Empty title="Nothing has been run on it yet" />}
        />
      </Card>
      <Card title="Where it came from">
        <LineageGraph lineage={{ sources, importSteps: lineage, dataset: null, runSteps: [] }} />
        <Facts
          items={[
            {
              label: "Made from",
              value: parent && <a href={buildPath`/datasets/${parent.id}`}>{formatDatasetName(parent)}</a>,
            },
            { label: "Stored", value: formatTimestamp(dataset.createdAt) },
            { label: "Digest", value: <code>{dataset.digest}</code> },
            { label: "Id", value: <code>{id}</code> },
          ]}
        />
      </Card>
      <Retention dataset={dataset} />
    </Page>
  );
}
